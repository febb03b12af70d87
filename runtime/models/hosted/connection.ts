import { Channel } from "../../../sandbox/host/channel.ts";
import { type Fault, FaultError } from "../../faults.ts";
import type { PermissionStates } from "../../permissions.ts";
import type { Brief } from "../model.ts";
import { type Endpoint, hostOf } from "./endpoint.ts";
import type { ChatRequest, Reply } from "./protocol.ts";

/** The supervisor's end of a provider's Worker, which may reach one host and do nothing else. */
export class Connection {
  readonly started: Promise<void>;
  readonly #worker: Worker;
  readonly #channel: Channel;
  readonly #listeners = new Map<number, Brief["onText"]>();
  #requests = 0;
  #refusal?: Error;

  constructor(endpoint: Endpoint) {
    const none = { read: false, write: false, env: false, run: false, sys: false, ffi: false, import: false };
    this.#worker = new Worker(new URL("./worker/main.ts", import.meta.url), {
      type: "module",
      name: "provider",
      deno: { permissions: { ...none, net: [hostOf(endpoint)] } },
    });
    this.#channel = new Channel((message) => this.#worker.postMessage(message), {
      text: (id: number, text: string): void => this.#listeners.get(id)?.(text),
    });
    this.#worker.onmessage = ({ data }): void => this.#channel.receive(data);
    this.#worker.onerror = (event): void => {
      event.preventDefault();
      this.#stop(new FaultError("WorkerDiedError", `The provider's Worker stopped: ${event.message}`));
    };
    this.started = this.#call("start", endpoint);
  }

  async reply(request: ChatRequest, { signal, onText }: Pick<Brief, "signal" | "onText">): Promise<Reply> {
    signal.throwIfAborted();
    const id = ++this.#requests;
    // If the Worker is gone, so is the request.
    const abort = (): void => void this.#call("abort", id).catch(() => {});
    signal.addEventListener("abort", abort);
    this.#listeners.set(id, onText);
    try {
      const reply = await this.#call<Reply | Fault>("reply", id, request);
      if ("error_type" in reply) throw new FaultError(reply.error_type, reply.message);
      return reply;
    } finally {
      signal.removeEventListener("abort", abort);
      this.#listeners.delete(id);
    }
  }

  isListening(): Promise<boolean> {
    return this.#call("isListening");
  }

  permissions(): Promise<PermissionStates> {
    return this.#call("permissions");
  }

  close(): void {
    this.#stop(new Error("The model is closed"));
  }

  #call<Result>(method: string, ...args: unknown[]): Promise<Result> {
    return this.#refusal ? Promise.reject(this.#refusal) : this.#channel.call(method, ...args);
  }

  #stop(reason: Error): void {
    this.#refusal ??= reason;
    this.#worker.terminate();
    this.#channel.abandon(reason);
  }
}
