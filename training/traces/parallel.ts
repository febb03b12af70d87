import type { Share } from "../tasks/wordings.ts";
import type { Trace } from "./trace.ts";

export interface Batch {
  readonly seed: number;
  readonly count: number;
  readonly share: Share;
}

const BATCH_SIZE = 2_000;
const MOST_WORKERS = 8;
/** More than any run has batches, so that no two seeds share one. */
const SEED_STRIDE = 10_007;

/** Makes traces on every core. Each batch has its own seed, so the result is the same on any number of them. */
export async function* generateTraces(
  { seed, count, share }: Batch,
  cores = navigator.hardwareConcurrency,
): AsyncGenerator<Trace> {
  const batches = Math.ceil(count / BATCH_SIZE);
  const workers = Array.from(
    { length: Math.min(cores, MOST_WORKERS, batches) },
    () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
  );
  function order(index: number): Promise<Trace[] | Error> {
    const worker = workers[index % workers.length];
    const batch: Batch = {
      seed: seed * SEED_STRIDE + index,
      count: Math.min(BATCH_SIZE, count - index * BATCH_SIZE),
      share,
    };
    return new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => (event.preventDefault(), resolve(new Error(event.message)));
      worker.postMessage(batch);
    });
  }
  try {
    const pending = workers.map((_, index) => order(index));
    for (let index = 0; index < batches; index++) {
      const traces = await pending.shift()!;
      if (traces instanceof Error) throw traces;
      if (index + workers.length < batches) pending.push(order(index + workers.length));
      yield* traces;
    }
  } finally {
    for (const worker of workers) worker.terminate();
  }
}
