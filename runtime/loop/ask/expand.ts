import { posix } from "node:path";
import type { Sandbox } from "../../../sandbox/types.ts";
import { FaultError } from "../../faults.ts";
import { counted, listed } from "../../report/phrases.ts";

const GLOB = /[*?[{]/;
const SKIPPED_NAMED = 5;

let collator: Intl.Collator | undefined;

/** The files of a fan-out, in natural order and each once. A missing file stays in, for its subagent to fail on. */
export async function expand(
  sandbox: Sandbox,
  each: readonly string[],
  except: readonly string[],
): Promise<{ files: string[]; warnings: string[] }> {
  const wanted = await lookUp(sandbox, each);
  const empty = wanted.find(({ paths }) => paths.length === 0);
  if (empty) throw new FaultError("FileNotFoundError", `No file matches ${empty.name}`);
  const files = new Set(wanted.flatMap(({ paths }) => paths));

  const unwanted = await lookUp(sandbox, except);
  const idle = unwanted.find(({ paths }) => !paths.some((path) => files.has(path)));
  if (idle) {
    const options = files.values().take(SKIPPED_NAMED).toArray();
    const message = `${idle.name} cannot be left out: it is not among ${listed(each, SKIPPED_NAMED)}`;
    throw new FaultError("FileNotFoundError", message, { of: "file", given: idle.name, options });
  }
  for (const { paths } of unwanted) for (const path of paths) files.delete(path);
  if (files.size === 0) throw new FaultError("NoMatchError", "There is no file left to work on");

  const skipped = [...new Set(wanted.flatMap(({ skipped }) => skipped))].filter((path) => !files.has(path));
  collator ??= new Intl.Collator("en", { numeric: true });
  return {
    files: [...files].sort(collator.compare),
    warnings: skipped.length === 0
      ? []
      : [`Skipped ${counted(skipped.length, "hidden or private name")}: ${listed(skipped, SKIPPED_NAMED)}`],
  };
}

async function lookUp(
  sandbox: Sandbox,
  names: readonly string[],
): Promise<{ name: string; paths: readonly string[]; skipped: readonly string[] }[]> {
  if (names.length === 0) return [];
  const kinds = await sandbox.kinds(names);
  return await Promise.all(names.map(async (name, index) => {
    const isGroup = kinds[index] === "folder" || (kinds[index] === "missing" && GLOB.test(name));
    return { name, ...isGroup ? await sandbox.list(name) : { paths: [posix.normalize(name)], skipped: [] } };
  }));
}
