import { posix } from "node:path";
import { inNaturalOrder, isPattern } from "../../../sandbox/paths.ts";
import type { Listing, Sandbox } from "../../../sandbox/types.ts";
import { FaultError } from "../../faults.ts";
import { skippedWarnings, someNames } from "../../tools/files/shared.ts";

const MOST_CANDIDATES = 5;

/** The files of a fan-out, in natural order and each once. A missing file stays in, for its subagent to fail on. */
export async function expand(
  sandbox: Sandbox,
  each: readonly string[],
  except: readonly string[],
): Promise<{ files: string[]; warnings: string[] }> {
  const wanted = await lookUp(sandbox, each);
  const empty = wanted.find(({ paths }) => paths.length === 0);
  if (empty) {
    const message = [`No file matches ${empty.name}`, ...skippedWarnings(empty.skipped)].join(". ");
    throw new FaultError("FileNotFoundError", message);
  }
  const files = new Set(wanted.flatMap(({ paths }) => paths));

  const unwanted = await lookUp(sandbox, except);
  const idle = unwanted.find(({ paths }) => !paths.some((path) => files.has(path)));
  if (idle) {
    const options = files.values().take(MOST_CANDIDATES).toArray();
    const message = `${idle.name} cannot be left out: it is not among ${someNames(each)}`;
    throw new FaultError("FileNotFoundError", message, { of: "file", given: idle.name, options });
  }
  for (const { paths } of unwanted) for (const path of paths) files.delete(path);
  if (files.size === 0) throw new FaultError("NoMatchError", "There is no file to work on");

  const skipped = [...new Set(wanted.flatMap(({ skipped }) => skipped))].filter((path) => !files.has(path));
  return { files: inNaturalOrder([...files]), warnings: skippedWarnings(skipped) };
}

async function lookUp(sandbox: Sandbox, names: readonly string[]): Promise<(Listing & { name: string })[]> {
  if (names.length === 0) return [];
  const kinds = await sandbox.kinds(names);
  return await Promise.all(names.map(async (name, index) => {
    const isGroup = kinds[index] === "folder" || (kinds[index] === "missing" && isPattern(name));
    return { name, ...isGroup ? await sandbox.list(name) : { paths: [posix.normalize(name)], skipped: [] } };
  }));
}
