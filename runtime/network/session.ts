import type { InferenceSession } from "onnxruntime-node";
import { DeviceError, reasonOf } from "./errors.ts";
import { elementType, type Graph, type Tensor } from "./graph.ts";
import { encodeGraph } from "./onnx.ts";

// onnxruntime reads this as it loads, which is why it is not a static import.
Deno.env.set("ORT_DISABLE_TELEMETRY", "1");
// Not awaited here: a Worker drops the messages that reach it before its own module has run.
const loading = import("onnxruntime-node");

export type Feeds = Record<string, Tensor>;

export interface Session extends AsyncDisposable {
  /** Blocks the thread while it computes. Feeds that the graph does not read are ignored. */
  run(feeds: Feeds): Promise<Record<string, Float32Array>>;
}

export interface SessionOptions {
  /** Defaults to one for each core. */
  readonly threads?: number;
  /** "cpu", the default, or an onnxruntime provider such as "cuda", "coreml", "dml" or "webgpu". */
  readonly device?: string;
}

/** An idle thread spins this long before it sleeps: enough to bridge two operators, too short to starve a neighbour. */
const SPIN_MICROSECONDS = 30;

export async function openSession(graph: Graph, { threads, device = "cpu" }: SessionOptions = {}): Promise<Session> {
  const ort = await loading;
  const devices = ort.listSupportedBackends().map(({ name }) => name);
  if (!devices.includes(device)) {
    throw new DeviceError(`Unknown device "${device}": on this platform, choose from ${devices.join(", ")}`);
  }
  const { model, externalData } = encodeGraph(graph);
  let session: InferenceSession;
  try {
    session = await ort.InferenceSession.create(model, {
      externalData,
      executionProviders: [device],
      intraOpNumThreads: threads ?? navigator.hardwareConcurrency,
      // A memory plan is kept for each set of input sizes, and ours seldom repeat.
      enableMemPattern: false,
      logSeverityLevel: 4,
      extra: { session: { intra_op: { spin_duration_us: String(SPIN_MICROSECONDS) } } },
    });
  } catch (cause) {
    if (device === "cpu") throw cause;
    throw new DeviceError(`The device "${device}" is not available: ${reasonOf(cause)}`, { cause });
  }
  return {
    async run(feeds): Promise<Record<string, Float32Array>> {
      const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => {
        const { data, dims } = feeds[name];
        return [name, new ort.Tensor(elementType(data), data, dims)];
      })));
      return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, data as Float32Array]));
    },
    [Symbol.asyncDispose]: () => session.release(),
  };
}
