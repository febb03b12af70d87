import { Generator } from "./generate.ts";
import type { Batch } from "./parallel.ts";
import type { Trace } from "./trace.ts";

const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

scope.onmessage = async ({ data: { seed, count, share } }: MessageEvent<Batch>) => {
  const traces: Trace[] = [];
  for await (const trace of new Generator({ seed, share }).traces()) if (traces.push(trace) === count) break;
  scope.postMessage(traces);
};
