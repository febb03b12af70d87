import { SandboxError } from "../fault.ts";
import { checkFileCount } from "../limits.ts";
import { isWithin, parentOf, splitExtension } from "../paths.ts";
import { type FileState, type FolderChange, type Plan, sameBytes, type Step } from "../steps.ts";
import type { Change } from "../types.ts";
import { bytesOf, checkNote, measure, type States } from "./content.ts";
import { notFound, openFile } from "./files.ts";
import { list, walk } from "./listing.ts";
import { denied, type Place, type Policy } from "./policy.ts";

type Transfer = Extract<Change, { from: string }>;

/** Checks changes against the folder as it is, and works out what each file will hold. It alters nothing. */
export async function plan(policy: Policy, states: States, changes: readonly Change[]): Promise<Plan> {
  const planner = new Planner(policy, states);
  for (const change of changes) await planner.add(change);
  return await planner.finish();
}

class Planner {
  readonly #steps = new Map<string, Step>();
  readonly #folders = new Map<string, FolderChange>();

  constructor(private readonly policy: Policy, private readonly states: States) {}

  async add(change: Change): Promise<void> {
    if ("from" in change) return await this.#transfer(change);
    if (change.kind === "delete") return await this.#delete(change.path);
    if (change.kind === "edit") openFile(this.policy, change.path);
    const { path, before } = await this.#target(change.path, change.kind !== "write" || change.overwrite);
    const { limits } = this.policy.rules;
    const bytes = await bytesOf(this.policy, change);
    await checkNote(path, bytes, limits);
    const after = { ...await measure(path, bytes, limits), mode: before?.mode };
    const appended = change.kind === "append" && before !== null;
    this.#claim({ path, before, after, appended, source: { kind: "change", change } });
  }

  async finish(): Promise<Plan> {
    const all = [...this.#steps.values()];
    const steps = all.filter((step) => step.source?.kind === "rename" || !sameBytes(step.before, step.after));
    for (const { path, after } of steps) {
      if (this.#folders.has(path) || (after && this.#folders.get(parentOf(path))?.effect === "removed")) {
        throw clash(path);
      }
    }
    const { limits } = this.policy.rules;
    const added = steps.reduce((sum, { before, after }) => sum + Number(!before) - Number(!after), 0);
    // Counting a real folder at every write would cost too much; listing it enforces the limit.
    const present = limits.notes && added > 0 ? (await list(this.policy, "", {})).paths.length : 0;
    checkFileCount(present + added, limits.files);
    return { steps, folders: [...this.#folders.values()] };
  }

  async #delete(given: string): Promise<void> {
    for (const { path, entry } of this.#contents(this.#existing(given))) {
      if (entry?.kind !== "file") this.#folders.set(path, { path, effect: "removed", mode: entry?.mode });
      else this.#claim({ path, before: await this.states.of(path, writable(path, entry)), after: null });
    }
  }

  async #transfer(change: Transfer): Promise<void> {
    const top = this.#existing(change.from);
    const target = this.policy.locate(change.to);
    // Where letter case is ignored, two spellings can name one file.
    const sameFile = top.entry?.kind === "file" && target.entry?.kind === "file" &&
      top.entry.version === target.entry.version;
    if (sameFile || target.path === top.path || (top.entry?.kind === "folder" && isWithin(target.path, top.path))) {
      throw new SandboxError("InvalidArgumentsError", `Cannot ${change.kind} ${top.path} onto or into itself`);
    }
    for (const { path: from, entry } of this.#contents(top)) {
      const to = (target.path + from.slice(top.path.length)).replace(/^\//, "");
      if (entry?.kind !== "file") {
        this.#needFolder(this.policy.locate(to).path, entry?.mode);
        if (change.kind === "move") this.#folders.set(from, { path: from, effect: "removed", mode: entry?.mode });
        continue;
      }
      const { path, before } = await this.#target(from === top.path ? change.to : to, change.overwrite);
      await checkNote(path, entry.chunks, this.policy.rules.limits);
      const state = await this.states.of(from, entry);
      if (change.kind === "copy") {
        const after = { ...state, mode: before?.mode ?? state.mode, modified: undefined };
        this.#claim({ path, before, after, source: { kind: "change", change: { ...change, from, to } } });
      } else {
        this.#claim({ path, before, after: state, partner: from, source: { kind: "rename", from } });
        this.#claim({ path: from, before: state, after: null, partner: path });
      }
    }
  }

  #existing(given: string): Place {
    const place = this.policy.locate(given);
    if (place.path === "") throw denied(given || ".", "it is the whole folder");
    if (!place.entry) throw notFound(this.policy, given);
    return place;
  }

  /** A file, or a folder with all that it holds, hidden files too. One denied entry refuses the whole. */
  #contents(top: Place): Place[] {
    const places = [top];
    if (top.entry?.kind !== "folder") return places;
    let files = 0;
    for (const { path, kind, closed } of walk(this.policy, top.path, () => true)) {
      places.push(this.policy.locate(path));
      if (closed) throw denied(path, "it cannot be read");
      if (kind === "file") checkFileCount(++files, this.policy.rules.limits.files);
    }
    return places;
  }

  async #target(given: string, mayReplace: boolean): Promise<{ path: string; before: FileState | null }> {
    const { path, entry } = this.policy.locate(given);
    if (entry?.kind === "folder" || given.endsWith("/")) {
      throw new SandboxError("InvalidArgumentsError", `${given || "."} is a folder: name a file in it`);
    }
    this.#needFolder(parentOf(path));
    if (entry?.kind !== "file") return { path, before: null };
    if (mayReplace) return { path, before: await this.states.of(path, writable(path, entry)) };
    const candidates = { of: "overwrite", given, options: [this.#freeName(path)] } as const;
    throw new SandboxError("FileExistsError", `${path} already exists`, candidates);
  }

  #needFolder(path: string, mode?: number): void {
    if (path === "" || this.#folders.has(path)) return;
    const { entry } = this.policy.locate(path);
    if (entry?.kind === "folder") return;
    if (entry) throw new SandboxError("InvalidArgumentsError", `${path} is a file, not a folder`);
    this.#needFolder(parentOf(path));
    this.#folders.set(path, { path, effect: "created", mode });
  }

  #claim(step: Step): void {
    if (this.#steps.has(step.path)) throw clash(step.path);
    this.#steps.set(step.path, step);
  }

  #freeName(path: string): string {
    const [stem, extension] = splitExtension(path);
    let number = 2;
    while (this.policy.store.stat(`${stem}-${number}${extension}`)) number++;
    return `${stem}-${number}${extension}`;
  }
}

/** Replacing or removing a file needs no leave from the file itself, so the system would not refuse. */
function writable<File extends { readonly mode?: number }>(path: string, file: File): File {
  if (file.mode === undefined || file.mode & 0o200) return file;
  throw new SandboxError("StorageError", `${path} is read-only`);
}

function clash(path: string): SandboxError {
  return new SandboxError("InvalidArgumentsError", `Two parts of this change would both alter ${path}`);
}
