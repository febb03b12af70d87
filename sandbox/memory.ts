import { assemble, rulesOf } from "./assemble.ts";
import { folderOver } from "./folder/folder.ts";
import { Overlay } from "./folder/overlay.ts";
import { namesOf } from "./folder/policy.ts";
import { Gate } from "./gate/gate.ts";
import type { Sandbox, SandboxOptions } from "./types.ts";

export interface MemorySandbox extends Sandbox {
  /** Every file's text as it is now, hidden and private ones too. */
  snapshot(): Record<string, string>;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The same policy, gate and operations as a real sandbox, in this thread, over files that exist only in memory. */
export function memorySandbox(files: Readonly<Record<string, string>>, options: SandboxOptions = {}): MemorySandbox {
  const store = new Overlay();
  for (const [path, text] of Object.entries(files)) store.put(namesOf(path).join("/"), encoder.encode(text));
  const { reading, changing } = folderOver(store, rulesOf(options));
  return Object.assign(assemble(reading, new Gate({ folder: changing }, options), options), {
    snapshot: () => Object.fromEntries([...store.heldFiles()].map(([path, bytes]) => [path, decoder.decode(bytes)])),
  });
}
