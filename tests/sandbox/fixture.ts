import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Change, type OpenOptions, type OpenSandbox, openSandbox, type Sandbox } from "../../sandbox/mod.ts";

export const ON_WINDOWS = Deno.build.os === "windows";

export interface Fixture extends AsyncDisposable {
  /** Holds the folder and the home, so it is outside the sandbox. */
  readonly base: string;
  readonly dir: string;
  readonly home: string;
  open(options?: Partial<OpenOptions>): Promise<OpenSandbox>;
  put(path: string, content: string | Uint8Array): void;
  text(path: string): string;
}

/** A temporary folder whose name has a comma in it. Disposing of it closes its sandboxes. */
export function fixture(files: Record<string, string | Uint8Array> = {}): Fixture {
  const base = Deno.realPathSync(Deno.makeTempDirSync());
  const [dir, home] = [join(base, "my, folder"), join(base, "home")];
  const opened: OpenSandbox[] = [];
  const put = (path: string, content: string | Uint8Array): void => {
    Deno.mkdirSync(dirname(join(dir, path)), { recursive: true });
    Deno.writeFileSync(join(dir, path), typeof content === "string" ? new TextEncoder().encode(content) : content);
  };
  Deno.mkdirSync(dir);
  for (const [path, content] of Object.entries(files)) put(path, content);
  return {
    base,
    dir,
    home,
    put,
    text: (path) => Deno.readTextFileSync(join(dir, path)),
    async open(options) {
      opened.push(await openSandbox({ dir, home, ...options }));
      return opened.at(-1)!;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(opened.map((sandbox) => sandbox.close()));
      Deno.removeSync(base, { recursive: true });
    },
  };
}

/** Every file's mode and bytes, and every folder, by path. */
export function picture(dir: string, prefix = ""): Record<string, string> {
  return Object.fromEntries([...Deno.readDirSync(dir)].flatMap(({ name, isDirectory, isFile }) => {
    const path = join(dir, name);
    if (isDirectory) return [[`${prefix}${name}/`, ""], ...Object.entries(picture(path, `${prefix}${name}/`))];
    return [[prefix + name, isFile ? `${Deno.statSync(path).mode} ${Deno.readFileSync(path).toBase64()}` : "other"]];
  }));
}

export function journalOf(home: string): string {
  const { name } = [...Deno.readDirSync(join(home, "undo"))].find(({ isDirectory }) => isDirectory)!;
  return join(home, "undo", name);
}

export function by(run: string): { task: string; run: string } {
  return { task: run.split(".")[0], run };
}

export function write(path: string, content: string, overwrite = false): Change {
  return { kind: "write", path, content, overwrite };
}

export async function readAll(sandbox: Sandbox, path: string): Promise<string> {
  return (await sandbox.text(await sandbox.open(path), { limit: Infinity })).text;
}

/** Runs one of the scripts in this folder as another Bough process. */
export function spawn(script: string, ...args: string[]): Deno.ChildProcess {
  const path = fileURLToPath(new URL(script, import.meta.url));
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "--quiet", "--allow-read", "--allow-write", path, ...args],
    stdout: "piped",
  }).spawn();
}
