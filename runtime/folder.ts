import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, normalize, relative, sep } from "node:path";
import * as v from "valibot";
import { rootOf } from "../sandbox/root.ts";
import { messageOf, UsageError } from "./faults.ts";

/** Names and their texts. */
export type Files = Readonly<Record<string, string>>;

/** Not `v.record`, which takes an array, and drops a file named "constructor". */
export const Files: v.GenericSchema<unknown, Files> = v.custom<Files>(
  (input) =>
    input instanceof Object && !Array.isArray(input) && Object.values(input).every((text) => typeof text === "string"),
  'give an object of names and texts, such as {"a.txt": "1 2 3"}',
);

/** The folder that the user chose for a session, or a new scratch folder. */
export interface Folder {
  readonly dir: string;
  /** Of a scratch folder: what `add` has made. */
  readonly scratch?: Files;
  /** Makes the user's own files, all or none. A name that exists is an error. */
  add(files: Files): void;
  /** Removes a scratch folder that holds only what `add` made. True if one holds more, and is kept. */
  close(): boolean;
}

export function realFolder(path: string): string {
  try {
    return rootOf(path);
  } catch (cause) {
    throw new UsageError(`${messageOf(cause)}.`, { cause });
  }
}

export function openFolder(path?: string): Folder {
  const dir = realFolder(path ?? Deno.makeTempDirSync({ prefix: "bough-" }));
  const added = new Map<string, string>();

  function holdsMore(folder: string): boolean {
    return readdirSync(folder, { withFileTypes: true }).some((entry) => {
      const file = join(folder, entry.name);
      if (entry.isDirectory()) return holdsMore(file);
      return !entry.isFile() || !added.has(file) || added.get(file) !== readFileSync(file, "utf8");
    });
  }

  return {
    dir,
    get scratch(): Files | undefined {
      if (path !== undefined) return undefined;
      return Object.fromEntries(added.entries().map(([file, text]) => [relative(dir, file), text]));
    },
    add(files: Files): void {
      const made: string[] = [];
      for (const [name, text] of Object.entries(files)) {
        try {
          const file = newPath(dir, name, made);
          mkdirSync(dirname(file), { recursive: true });
          writeFileSync(file, text, { flag: "wx" });
        } catch (error) {
          for (const path of made) if (exists(path)) rmSync(path, { recursive: true });
          throw new UsageError(`Cannot make the file ${name}: ${messageOf(error)}.`, { cause: error });
        }
      }
      for (const [name, text] of Object.entries(files)) added.set(join(dir, name), text);
    },
    close(): boolean {
      if (path !== undefined || !exists(dir)) return false;
      if (holdsMore(dir)) return true;
      rmSync(dir, { recursive: true });
      return false;
    },
  };
}

/** Checks that the name is new and stays inside, and adds its first missing part to `made`. */
function newPath(dir: string, name: string, made: string[]): string {
  const parts = normalize(name).split(sep);
  if (isAbsolute(name) || parts.some((part) => ["", ".", ".."].includes(part))) {
    throw new Error("give a file's path inside the folder");
  }
  let path = dir;
  for (const part of parts) {
    if (!lstatSync(path).isDirectory()) throw new Error(`${path} is not a folder`);
    path = join(path, part);
    if (exists(path)) continue;
    made.push(path);
    return join(dir, name);
  }
  throw new Error("it already exists");
}

function exists(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}
