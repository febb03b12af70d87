import { SandboxError, unlessRefused } from "../fault.ts";
import { lazy } from "../lazy.ts";
import { checkFileCount, LIMITS, PATH_LIMITS } from "../limits.ts";
import { childOf, inNaturalOrder, nameOf } from "../paths.ts";
import type { Listing, ListOptions } from "../types.ts";
import { namesOf, type Policy } from "./policy.ts";
import type { Child } from "./store.ts";

const picomatch = lazy(async () => (await import("picomatch/posix.js")).default);

/** How many entries of a skipped folder are looked at, to learn whether it is worth a mention. */
const PROBED_ENTRIES = 2000;

interface Selection {
  readonly folder: string;
  /** How many levels below the folder can match. */
  readonly depth: number;
  matches(path: string): boolean;
}

export interface Found extends Child {
  readonly path: string;
  /** Not to be entered or used: denied, a link, a device, or a folder that cannot be read. */
  readonly closed: boolean;
}

export async function list(policy: Policy, pattern: string, options: ListOptions): Promise<Listing> {
  const names = namesOf(pattern);
  // The longest start of the pattern that exists is taken as written, whatever characters it holds.
  let folder = "";
  let taken = 0;
  for (const name of names) {
    if (/[*?]/.test(name) && !policy.store.stat(childOf(folder, name))) break;
    const { path, entry } = policy.locate(childOf(folder, name));
    if (entry?.kind === "file" && taken === names.length - 1) return { paths: [path], skipped: [] };
    if (entry?.kind !== "folder") break;
    folder = path;
    taken++;
  }
  const rest = names.slice(taken);
  if (rest.length === 0) return select(policy, { folder, depth: Infinity, matches: () => true });

  const glob = rest.join("/");
  const anyDepth = !options.exact && !pattern.includes("/");
  const regex = await compile(glob, options);
  return select(policy, {
    folder,
    depth: anyDepth || glob.includes("**") ? Infinity : rest.length,
    matches: (path) => regex.test((anyDepth ? nameOf(path) : path.slice(folder ? folder.length + 1 : 0)).normalize()),
  });
}

/** Everything below a folder, parents first. It enters the folders that are open and that `enters` accepts. */
export function* walk(policy: Policy, top: string, enters: (folder: Found, depth: number) => boolean): Iterable<Found> {
  const queue: [folder: string, depth: number][] = [[top, 1]];
  for (const [folder, depth] of queue) {
    const read = (): Child[] => takeChildren(policy, folder);
    const children = folder === top ? read() : unlessRefused(read, "AccessDeniedError");
    if (!children) yield { path: folder, name: nameOf(folder), kind: "folder", closed: true };
    for (const { name, kind } of children ?? []) {
      const path = childOf(folder, name);
      const found = { path, name, kind, closed: kind === "link" || kind === "special" || !!policy.refusal(path) };
      yield found;
      if (kind === "folder" && !found.closed && enters(found, depth)) queue.push([path, depth + 1]);
    }
  }
}

export function isHidden({ name }: Child): boolean {
  return name.startsWith(".") || name === "node_modules";
}

function takeChildren(policy: Policy, folder: string): Child[] {
  const children: Child[] = [];
  let files = 0;
  for (const child of policy.store.children(folder)) {
    if (child.kind === "file" && !isHidden(child)) checkFileCount(++files, LIMITS.standard.files);
    children.push(child);
  }
  return children;
}

function select(policy: Policy, selection: Selection): Listing {
  const paths: string[] = [];
  const skipped: string[] = [];
  let files = 0;
  for (const found of walk(policy, selection.folder, (folder, depth) => !isHidden(folder) && depth < selection.depth)) {
    const { path, kind } = found;
    if (found.closed || isHidden(found)) {
      if (selection.matches(path) || mayHoldMatch(policy, found, selection)) {
        skipped.push(kind === "folder" ? `${path}/` : path);
      }
    } else if (kind === "file") {
      checkFileCount(++files, LIMITS.standard.files);
      if (selection.matches(path)) paths.push(path);
    }
  }
  return { paths: inNaturalOrder(paths), skipped: inNaturalOrder(skipped) };
}

function mayHoldMatch(policy: Policy, skipped: Found, selection: Selection): boolean {
  if (skipped.kind !== "folder" || selection.depth === 1) return false;
  // A folder that the policy allows is closed only if it cannot be read, and then it may hold anything.
  if (skipped.closed) return !policy.refusal(skipped.path);
  return unlessRefused(() => {
    let seen = 0;
    for (const { path } of walk(policy, skipped.path, () => true)) {
      if (selection.matches(path) || ++seen > PROBED_ENTRIES) return true;
    }
    return false;
  }) ?? true;
}

async function compile(glob: string, { exact }: ListOptions): Promise<RegExp> {
  // Each further star multiplies the time that a failing match can take.
  if ((glob.match(/\*+/g)?.length ?? 0) > PATH_LIMITS.wildcards) {
    throw new SandboxError("LimitExceededError", `A pattern may have ${PATH_LIMITS.wildcards} stars at most`);
  }
  // These are common in names, and picomatch would read them as a regular expression's.
  const escaped = glob.normalize().replace(/[()|+"]/g, "\\$&");
  return (await picomatch()).makeRe(escaped, { dot: true, nocase: !exact, nonegate: true, noextglob: true });
}
