import { MOST_SUGGESTIONS, nearest } from "../data/names.ts";
import { fileChanged, SandboxError, unlessRefused } from "../fault.ts";
import { checkFileSize } from "../limits.ts";
import { inNaturalOrder, nameOf } from "../paths.ts";
import type { FileHandle } from "../types.ts";
import { isHidden, walk } from "./listing.ts";
import type { Policy } from "./policy.ts";
import type { StoredFile } from "./store.ts";

/** Suggestions come from the files nearest the top, so that a fault in a huge folder is quick. */
const SUGGESTION_POOL = 5000;

export interface OpenFile extends StoredFile {
  readonly path: string;
}

export function openFile(policy: Policy, given: string): OpenFile {
  const { path, entry } = policy.locate(given);
  if (entry?.kind === "file") {
    checkFileSize(path, entry.size, policy.rules.limits);
    return { ...entry, path };
  }
  if (!entry) throw notFound(policy, given);
  const options = inNaturalOrder(someFiles(policy, path)).slice(0, MOST_SUGGESTIONS);
  throw new SandboxError("UnreadableFileError", `${path || "."} is a folder, not a file`, {
    of: "file",
    given,
    options,
  });
}

export function reopenFile(policy: Policy, handle: FileHandle): OpenFile {
  const { path, entry } = policy.locate(handle.path);
  if (entry?.kind !== "file" || entry.version !== handle.version) throw fileChanged(handle.path);
  return { ...entry, path };
}

export function notFound(policy: Policy, given: string): SandboxError {
  const files = inNaturalOrder(someFiles(policy, ""));
  const name = nameOf(given).toLowerCase();
  const elsewhere = files.filter((path) => nameOf(path).toLowerCase() === name);
  const options = [...new Set([...elsewhere, ...nearest(given, files)])].slice(0, MOST_SUGGESTIONS);
  return new SandboxError("FileNotFoundError", `There is no file ${given}`, { of: "file", given, options });
}

function someFiles(policy: Policy, folder: string): string[] {
  const paths: string[] = [];
  unlessRefused(() => {
    for (const found of walk(policy, folder, (inner) => !isHidden(inner))) {
      if (found.kind === "file" && !found.closed && !isHidden(found)) paths.push(found.path);
      if (paths.length === SUGGESTION_POOL) break;
    }
  });
  return paths;
}
