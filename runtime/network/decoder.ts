import type { Graph, Value } from "./graph.ts";
import { FINAL_NORM, type LayerPart, type Shape, weightName } from "./shape.ts";

/** What the forward pass is made of. Activations are [tokens, features], with a batch's rows laid end to end. */
export interface Primitives {
  add(a: Value, b: Value): Value;
  norm(x: Value, gain: Value): Value;
  linear(x: Value, weight: Value): Value;
  rotate(x: Value, heads: number): Value;
  attend(query: Value, key: Value, value: Value, layer: number): Value;
  swiglu(gate: Value, up: Value): Value;
  /** Keeps only the tokens whose prediction is wanted. */
  pick(x: Value): Value;
}

/** The Llama forward pass, from embedded tokens to the states that the output layer scores. */
export function decoder(shape: Shape, primitives: Primitives, embedded: Value): Value {
  const { add, norm, linear, rotate, attend, swiglu, pick } = primitives;
  let x = embedded;
  for (let layer = 0; layer < shape.layers; layer++) {
    const weight = (part: LayerPart): Value => weightName(layer, part);

    const seen = norm(x, weight("attentionNorm"));
    const query = rotate(linear(seen, weight("query")), shape.heads);
    const key = rotate(linear(seen, weight("key")), shape.kvHeads);
    let attended = attend(query, key, linear(seen, weight("value")), layer);
    // After the last attention no token looks at another, so the unwanted ones can go.
    if (layer === shape.layers - 1) [x, attended] = [pick(x), pick(attended)];
    x = add(x, linear(attended, weight("output")));

    const mixed = norm(x, weight("feedForwardNorm"));
    x = add(x, linear(swiglu(linear(mixed, weight("gate")), linear(mixed, weight("up"))), weight("down")));
  }
  return norm(x, FINAL_NORM);
}

/** A decoder's graph, with the input that says where each token stands. */
export interface Frame {
  readonly graph: Graph;
  readonly shape: Shape;
  /** Integers, [rows, length]. */
  readonly positions: Value;
}

/** Views [tokens, features] as [rows, length, ...features]. */
export function inRows({ graph, positions }: Frame, x: Value, ...features: number[]): Value {
  const dims = graph.op("Concat", [graph.op("Shape", [positions]), graph.integers(...features)], { axis: 0 });
  return graph.op("Reshape", [x, dims]);
}

/** RoPE. A direction of -1 turns back, which is also its derivative. */
export function rotation(frame: Frame, x: Value, heads: number, direction: 1 | -1): Value {
  const { graph, shape: { headWidth, ropeBase }, positions } = frame;
  const speeds = Float32Array.from({ length: headWidth / 2 }, (_, i) => direction * ropeBase ** (-2 * i / headWidth));
  const places = graph.op("Cast", [graph.op("Unsqueeze", [positions, graph.integers(2)])], { to: 1 });
  const angles = graph.mul(places, graph.constant(`rope_${direction}`, speeds, [speeds.length]));
  const inputs = [inRows(frame, x, heads * headWidth), graph.op("Cos", [angles]), graph.op("Sin", [angles])];
  return graph.reshape(graph.op("RotaryEmbedding", inputs, { num_heads: heads }), -1, heads * headWidth);
}

/** The primitives that are the same for decoding, training and export. */
export function commonPrimitives(frame: Frame): Omit<Primitives, "attend" | "pick"> {
  const { graph, shape } = frame;
  return {
    add: (a, b) => graph.add(a, b),
    norm: (x, gain) => graph.op("RMSNormalization", [x, gain], { epsilon: { float: shape.normEpsilon } }),
    linear: (x, weight) => graph.op("Gemm", [x, weight], { transB: 1 }),
    rotate: (x, heads) => rotation(frame, x, heads, 1),
    swiglu: (gate, up) => graph.mul(graph.mul(gate, graph.op("Sigmoid", [gate])), up),
  };
}

/** Added to an attention score to hide its key. */
export const HIDDEN = -1e9;
