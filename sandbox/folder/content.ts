import { createHash } from "node:crypto";
import { SandboxError } from "../fault.ts";
import { checkFileSize, type Limits } from "../limits.ts";
import type { FileState } from "../steps.ts";
import type { Change, Content } from "../types.ts";
import { openFile, reopenFile } from "./files.ts";
import type { Policy } from "./policy.ts";
import { appended, edited } from "./rewriting.ts";
import { type Bytes, type StoredFile, streamOf } from "./store.ts";

const encoder = new TextEncoder();

/** The bytes that a change to one file leaves in it. */
export async function bytesOf(policy: Policy, change: Change): Promise<Bytes> {
  switch (change.kind) {
    case "write":
      return verbatim(policy, change.content);
    case "append": {
      const { entry } = policy.locate(change.path);
      if (entry?.kind !== "file" || entry.size === 0) return verbatim(policy, change.content);
      const content = typeof change.content === "string" ? change.content : reopenFile(policy, change.content);
      return await appended(openFile(policy, change.path), content);
    }
    case "edit":
      return await edited(openFile(policy, change.path), change.find, change.replace);
    case "copy":
    case "move":
      return openFile(policy, change.from).chunks;
    case "delete":
      throw new TypeError("A delete leaves no bytes");
  }
}

function verbatim(policy: Policy, content: Content): Bytes {
  if (typeof content !== "string") return reopenFile(policy, content).chunks;
  const bytes = encoder.encode(content);
  return () => streamOf(bytes);
}

/** Hashes bytes, and stops as soon as they pass the limit. */
export async function measure(path: string, bytes: Bytes, limits: Limits): Promise<FileState> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of bytes()) {
    checkFileSize(path, size += chunk.length, limits);
    hash.update(chunk);
  }
  return { hash: hash.digest("hex"), size };
}

/** The same bytes, which fail before their end unless they are the expected ones. */
export function verified(bytes: Bytes, expected: FileState, fault: () => SandboxError): Bytes {
  return async function* (): AsyncIterable<Uint8Array> {
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of bytes()) {
      if ((size += chunk.length) > expected.size) throw fault();
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest("hex") !== expected.hash) throw fault();
  };
}

export async function checkNote(path: string, bytes: Bytes, { notes }: Limits): Promise<void> {
  if (!notes) return;
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of bytes()) {
    text += decoder.decode(chunk, { stream: true });
    if ([...text].length > notes.characters) {
      throw new SandboxError(
        "LimitExceededError",
        `${path} is over the limit of ${notes.characters} characters a file`,
      );
    }
  }
  if (/[<>]/.test(text)) {
    throw new SandboxError("LimitExceededError", `Under strict limits, ${path} may hold no angle brackets`);
  }
}

/** Files' hashes, each computed once while a change is under way. */
export class States {
  readonly #known = new Map<string, { version: string; state: FileState }>();

  constructor(private readonly limits: Limits) {}

  async of(path: string, file: StoredFile): Promise<FileState> {
    const known = this.#known.get(path);
    if (known?.version === file.version) return known.state;
    checkFileSize(path, file.size, this.limits);
    const { hash, size } = await measure(path, file.chunks, this.limits);
    const state = { hash, size, mode: file.mode, modified: file.modified };
    this.#known.set(path, { version: file.version, state });
    return state;
  }

  forget(): void {
    this.#known.clear();
  }
}
