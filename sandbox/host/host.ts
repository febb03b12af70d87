import { SandboxError } from "../fault.ts";
import { waitAtMost } from "../gate/waiting.ts";
import { Channel, type Handlers, type Message } from "./channel.ts";
import { type Grants, launch, type Launched } from "./launch.ts";

const STOP_MS = 40;

interface Connection {
  readonly channel: Channel;
  readonly launched: Launched;
  readonly ended: Promise<void>;
}

/** The supervisor's end of the confined code. It starts it on the first call, and again after it has died. */
export class Host {
  #connection?: Promise<Connection>;
  #closed = false;

  constructor(private readonly entry: URL, private readonly grants: Grants, private readonly handlers: Handlers = {}) {}

  async call<T>(method: string, ...args: unknown[]): Promise<T> {
    const connection = this.#closed ? undefined : await (this.#connection ??= this.#connect());
    if (!connection || this.#closed) throw closed();
    return await connection.channel.call<T>(method, ...args);
  }

  /** Abandons the calls under way. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    const connection = await this.#connection?.catch(() => undefined);
    if (!connection) return;
    connection.launched.send({ id: 0, method: "stop", args: [] });
    await waitAtMost(STOP_MS, connection.ended);
    connection.launched.kill();
    connection.channel.abandon(closed());
  }

  async #connect(): Promise<Connection> {
    const { promise: ended, resolve: end } = Promise.withResolvers<void>();
    let alive = true;
    const died = (reason: string): void => {
      end();
      if (this.#closed || !alive) return;
      alive = false;
      this.#connection = undefined;
      launched.kill();
      channel.abandon(new SandboxError("WorkerDiedError", `The sandbox stopped unexpectedly (${reason})`));
    };
    const channel = new Channel((message) => launched.send(message), { ...this.handlers, stopped: died });
    const message = (received: Message): void => channel.receive(received);
    const launched: Launched = await launch(this.entry, this.grants, { message, died });
    return { channel, launched, ended };
  }
}

function closed(): SandboxError {
  return new SandboxError("WorkerDiedError", "The sandbox has been closed");
}
