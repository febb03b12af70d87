import { queryPermissions } from "../../sandbox/host/permissions.ts";
import { statesOf } from "../permissions.ts";
import { Engine, type Memory } from "./engine.ts";
import { reasonOf } from "./errors.ts";
import { intoPasses } from "./passes.ts";
import type { ExtendRequest, Numbered, Reply, Request } from "./protocol.ts";

const port = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
const memories = new Map<number, Memory>();
const waiting: Numbered<Request>[] = [];
let engine: Engine;
let modelFolder: string;
let working = false;

port.onmessage = ({ data }: MessageEvent<Numbered<Request>[]>): void => {
  for (const request of data) waiting.push(request);
  if (!working) work();
};

async function work(): Promise<void> {
  working = true;
  while (waiting.length > 0) {
    const extensions = takeExtensions();
    for (const pass of intoPasses(extensions)) await answer(pass, () => extend(pass));
    if (extensions.length > 0) continue;
    const request = waiting.shift() as Numbered<Exclude<Request, ExtendRequest>>;
    await answer([request], async () => [await handle(request)]);
  }
  working = false;
}

/** Takes the extensions that are next in their own sequence's order. */
function takeExtensions(): Numbered<ExtendRequest>[] {
  const taken: Numbered<ExtendRequest>[] = [];
  const seen = new Set<number>();
  for (const request of waiting.splice(0)) {
    if (request.kind === "extend" && !seen.has(request.sequence)) taken.push(request);
    else waiting.push(request);
    if ("sequence" in request) seen.add(request.sequence);
  }
  return taken;
}

async function answer(requests: readonly { id: number }[], compute: () => Promise<unknown[]>): Promise<void> {
  let replies: Numbered<Reply>[];
  try {
    replies = (await compute()).map((value, index) => ({ id: requests[index].id, value }));
  } catch (error) {
    replies = requests.map(({ id }) => ({ id, error: { name: (error as Error).name, message: reasonOf(error) } }));
  }
  port.postMessage(replies);
}

function extend(pass: readonly ExtendRequest[]): Promise<Float32Array[]> {
  return engine.extend(pass.map((request) => ({
    ...request,
    memory: memories.getOrInsertComputed(request.sequence, () => engine.newMemory()),
  })));
}

async function handle(request: Exclude<Request, ExtendRequest>): Promise<unknown> {
  switch (request.kind) {
    case "load":
      modelFolder = request.folder;
      engine = await Engine.load(request.folder, request.options);
      return engine.shape;
    case "forget":
      return memories.delete(request.sequence);
    case "permissions":
      return statesOf(queryPermissions([modelFolder]));
    case "close":
      return await engine?.close();
  }
}
