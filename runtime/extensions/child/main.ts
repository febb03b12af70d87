// The process in which a user's tool runs. Its arguments are the module's URL and the memory limit in megabytes.
import { writeFileSync } from "node:fs";
import { queryPermissions } from "../../../sandbox/host/permissions.ts";
import { type PermissionStates, statesOf } from "../../permissions.ts";
import { encode, type FromChild, messages, thrown, type ToChild } from "./protocol.ts";

const [url, megabytes] = Deno.args;
const busy = new Int32Array(new SharedArrayBuffer(4));
const requests = new Map<number, PromiseWithResolvers<unknown>>();
let lastRequest = 0;

/**
 * Runs on a thread of its own, so that it still runs while the tool loops. It measures the whole process, since typed
 * arrays escape V8's heap limit. It is sent to its Worker as source text, and so can use nothing else from this file.
 */
function watch({ data: { busy, megabytes, parent } }: MessageEvent): void {
  while (Deno.ppid === parent && Deno.memoryUsage().rss <= megabytes * 1e6) {
    Atomics.wait(busy, 0, 0);
    Atomics.wait(busy, 0, 1, 10);
  }
  console.error(`\nit used more than ${megabytes} MB of memory`);
  // deno-lint-ignore no-process-global
  process.kill(Deno.pid, "SIGKILL");
}

function send(message: FromChild): void {
  writeFileSync(1, encode(message));
}

async function report(work: () => unknown): Promise<void> {
  Atomics.store(busy, 0, 1);
  Atomics.notify(busy, 0);
  try {
    send({ kind: "result", value: await work() });
  } catch (error) {
    send({ kind: "result", error: thrown(error) });
  }
  Atomics.store(busy, 0, 0);
}

function request(operation: string, args: unknown[]): Promise<unknown> {
  const id = ++lastRequest;
  const reply = Promise.withResolvers<unknown>();
  requests.set(id, reply);
  send({ kind: "files", id, operation, args });
  return reply.promise;
}

function permissions(): PermissionStates {
  const { net = [], env = [] } = tool;
  const declared = [
    ...net.map((host) => ({ name: "net", host } as const)),
    ...env.map((variable) => ({ name: "env", variable } as const)),
  ].map((asked) => [Object.values(asked).join(" "), Deno.permissions.querySync(asked).state]);
  return { ...statesOf(queryPermissions([])), ...Object.fromEntries(declared) };
}

const files = Object.fromEntries(
  ["list", "read", "write", "append", "delete"].map((name) => [name, (...args: unknown[]) => request(name, args)]),
);

new Worker(`data:text/javascript,${encodeURIComponent(`onmessage = ${watch}`)}`, { type: "module" })
  .postMessage({ busy, megabytes: Number(megabytes), parent: Deno.ppid });

let tool: { net?: string[]; env?: string[]; run(args: unknown, context: unknown): unknown };
await report(async () => {
  tool = (await import(url)).default;
  Deno.permissions.revokeSync({ name: "read" });
  if (typeof tool?.run !== "function") throw new Error("the default export must be an object with a run function");
  return tool;
});

for await (const message of messages(Deno.stdin.readable) as AsyncIterable<ToChild>) {
  if (message.kind === "permissions") report(permissions);
  // A cancelled call ends with its process, so this signal never fires.
  if (message.kind === "call") report(() => tool.run(message.args, { files, signal: new AbortController().signal }));
  if (message.kind !== "reply") continue;
  const reply = requests.get(message.id);
  requests.delete(message.id);
  if (message.error) reply?.reject(Object.assign(new Error(), message.error));
  else reply?.resolve(message.value);
}
Deno.exit();
