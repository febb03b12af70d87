import { writeAll } from "../system_errors.ts";
import { Channel, type Handlers, type Message } from "./channel.ts";

interface WorkerScope {
  postMessage(message: Message): void;
  onmessage(event: MessageEvent<Message>): void;
}

/**
 * Answers the supervisor's calls, from a Worker or from a child process. `cleanUp` is the last thing to run, on the
 * order to stop or when the supervisor has gone.
 */
export async function serve(handlersFor: (channel: Channel) => Handlers, cleanUp: () => void): Promise<void> {
  const handlers: Record<string, Handlers[string]> = {};
  const start = (send: (message: Message) => void, end: () => void): Channel => {
    const channel = new Channel(send, handlers);
    // It ends in the same breath, so that no work can start again after the clean-up.
    const stop = (reason?: string): void => {
      cleanUp();
      send({ id: 0, method: "stopped", args: [reason] });
      end();
    };
    // Left to Deno, an uncaught error would print its stack over the terminal UI.
    const crash = (event: ErrorEvent | PromiseRejectionEvent): void => {
      event.preventDefault();
      stop(String("reason" in event ? event.reason : event.error));
    };
    addEventListener("error", crash);
    addEventListener("unhandledrejection", crash);
    Object.assign(handlers, handlersFor(channel), { stop });
    return channel;
  };

  if ("WorkerGlobalScope" in globalThis) {
    const scope = globalThis as unknown as WorkerScope;
    const channel = start((message) => scope.postMessage(message), () => close());
    scope.onmessage = ({ data }): void => channel.receive(data);
    return;
  }
  const { frameOf, messagesOf } = await import("./frames.ts");
  const channel = start((message) => writeAll(Deno.stdout, frameOf(message)), () => Deno.exit());
  for await (const message of messagesOf(Deno.stdin.readable)) channel.receive(message);
  cleanUp();
  Deno.exit();
}
