import { type Candidates, SandboxError, type SandboxFaultType } from "../fault.ts";

interface Failure {
  readonly type?: SandboxFaultType;
  readonly message: string;
  readonly candidates?: Candidates;
}

export type Message =
  | { readonly id: number; readonly method: string; readonly args: readonly unknown[] }
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly failure: Failure };

export type Handlers = Readonly<Record<string, (...args: never[]) => unknown>>;

/** Calls in both directions between the supervisor and the sandbox. A fault keeps its type on the way. */
export class Channel {
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #calls = 0;

  constructor(private readonly send: (message: Message) => void, private readonly handlers: Handlers) {}

  async call<T>(method: string, ...args: unknown[]): Promise<T> {
    const id = ++this.#calls;
    this.send({ id, method, args });
    const reply = Promise.withResolvers<unknown>();
    this.#pending.set(id, reply);
    return await reply.promise as T;
  }

  receive(message: Message): void {
    if ("method" in message) return void this.#answer(message.id, message.method, message.args);
    const reply = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if ("result" in message) return reply?.resolve(message.result);
    const { type, message: text, candidates } = message.failure;
    reply?.reject(type ? new SandboxError(type, text, candidates) : new Error(text));
  }

  /** Fails every call that still waits for an answer. */
  abandon(error: Error): void {
    for (const reply of this.#pending.values()) reply.reject(error);
    this.#pending.clear();
  }

  async #answer(id: number, method: string, args: readonly unknown[]): Promise<void> {
    try {
      this.send({ id, result: await this.handlers[method](...args as never[]) });
    } catch (error) {
      const typed = error instanceof SandboxError && { type: error.name, candidates: error.candidates };
      this.send({ id, failure: { message: error instanceof Error ? error.message : String(error), ...typed } });
    }
  }
}
