import process from "node:process";
import { Channel, type Message } from "../../../../sandbox/host/channel.ts";
import { queryPermissions } from "../../../../sandbox/host/permissions.ts";
import type { Fault } from "../../../faults.ts";
import { type PermissionStates, statesOf } from "../../../permissions.ts";
import { type Endpoint, hostOf } from "../endpoint.ts";
import type { ChatRequest, Reply } from "../protocol.ts";
import { requestReply } from "./request.ts";

declare const self: { postMessage(message: Message): void; onmessage(event: MessageEvent<Message>): void };

const PROBE_MS = 2000;

// The providers' packages read variables as they load, which this Worker may not do.
process.env = {};

let endpoint: Endpoint;
const underWay = new Map<number, AbortController>();

const channel: Channel = new Channel((message) => self.postMessage(message), {
  start: (given: Endpoint): void => void (endpoint = given),
  async reply(id: number, request: ChatRequest): Promise<Reply | Fault> {
    const controller = new AbortController();
    underWay.set(id, controller);
    const onText = (text: string): void => void channel.call("text", id, text);
    try {
      return await requestReply(endpoint, request, { signal: controller.signal, onText });
    } finally {
      underWay.delete(id);
    }
  },
  abort: (id: number): void => underWay.get(id)?.abort(),
  // A server that is slow to answer is there all the same.
  isListening: (): Promise<boolean> =>
    fetch(endpoint.url, { method: "HEAD", signal: AbortSignal.timeout(PROBE_MS) })
      .then(() => true, (error) => error.name === "TimeoutError"),
  permissions(): PermissionStates {
    const host = hostOf(endpoint);
    const { state } = Deno.permissions.querySync({ name: "net", host });
    return { [`net ${host}`]: state, ...statesOf(queryPermissions([])) };
  },
});

self.onmessage = ({ data }): void => channel.receive(data);
