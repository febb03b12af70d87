import { setTimeout as sleep } from "node:timers/promises";
import { type Fault, FaultError } from "../../../faults.ts";
import { counted } from "../../../report/phrases.ts";
import type { Brief } from "../../model.ts";
import { type Endpoint, hostOf } from "../endpoint.ts";
import type { ChatRequest, Reply } from "../protocol.ts";
import { APIS } from "./apis.ts";
import { type Failure, failureOf } from "./failures.ts";
import { gather } from "./gather.ts";

type Listener = Pick<Brief, "signal" | "onText">;

const ATTEMPTS = 4;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;

/** Sends the request, again after a passing failure. Rejects only if the signal aborts. */
export async function requestReply(
  endpoint: Endpoint,
  request: ChatRequest,
  listener: Listener,
): Promise<Reply | Fault> {
  for (let count = 1;; count++) {
    const result = await attempt(endpoint, request, listener);
    if (!("fault" in result)) return result;
    // The jitter keeps a fan-out's subagents from coming back all at once.
    const backOff = FIRST_WAIT_MS * 2 ** (count - 1) * (1 - Math.random() / 4);
    const { fault, passing, waitMs = backOff } = result;
    const noting = (note: string): Fault => ({ ...fault, message: `${fault.message} ${note}` });
    if (!passing) return fault;
    if (waitMs > LONGEST_WAIT_MS) return noting(`It asks for a wait of ${Math.ceil(waitMs / 1000)} seconds.`);
    if (count === ATTEMPTS) return noting(`Tried ${ATTEMPTS} times.`);
    await sleep(waitMs, undefined, { signal: listener.signal });
  }
}

async function attempt(
  endpoint: Endpoint,
  request: ChatRequest,
  { signal, onText }: Listener,
): Promise<Reply | Failure> {
  const own = new AbortController();
  const stall = (): void => {
    const silence = counted(endpoint.stallSeconds, "second");
    own.abort(new FaultError("TimeoutError", `${hostOf(endpoint)} sent nothing for ${silence}`));
  };
  let timer = setTimeout(stall, endpoint.stallSeconds * 1000);
  let begun = false;
  try {
    const abortSignal = AbortSignal.any([signal, own.signal]);
    const stream = await APIS[endpoint.api](endpoint, { ...request, abortSignal });
    begun = true;
    return await gather(stream, (text) => {
      clearTimeout(timer);
      timer = setTimeout(stall, endpoint.stallSeconds * 1000);
      if (text) onText(text);
    });
  } catch (error) {
    signal.throwIfAborted();
    const failure = failureOf(own.signal.reason ?? error, endpoint, begun);
    // A server goes on writing, and charging, until the connection closes.
    own.abort();
    return failure;
  } finally {
    clearTimeout(timer);
  }
}
