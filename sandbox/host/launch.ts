import type { Message } from "./channel.ts";

/** All that the confined code may touch. */
export interface Grants {
  readonly root: string;
  readonly write: boolean;
  /** A path inside the root that is denied all the same. */
  readonly except?: string;
}

export interface Listener {
  message(message: Message): void;
  died(reason: string): void;
}

export interface Launched {
  send(message: Message): void;
  kill(): void;
}

/** A Worker's permissions can grant a folder but not deny a part of it. For that, it takes a process. */
export async function launch(entry: URL, grants: Grants, listener: Listener): Promise<Launched> {
  if (grants.except === undefined) return launchWorker(entry, grants, listener);
  const { launchProcess } = await import("./launch_process.ts");
  return launchProcess(entry, { ...grants, except: grants.except }, listener);
}

function launchWorker(entry: URL, { root, write }: Grants, listener: Listener): Launched {
  const none = { net: false, env: false, run: false, sys: false, ffi: false, import: false };
  const worker = new Worker(entry, {
    type: "module",
    name: "sandbox",
    deno: { permissions: { ...none, read: [root], write: write && [root] } },
  });
  worker.onmessage = ({ data }: MessageEvent<Message>): void => listener.message(data);
  worker.onerror = (event: ErrorEvent): void => {
    event.preventDefault();
    listener.died(event.message);
  };
  return { send: (message) => worker.postMessage(message), kill: () => worker.terminate() };
}
