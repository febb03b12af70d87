import { type Frame, HIDDEN, inRows } from "../../runtime/network/decoder.ts";
import type { Value } from "../../runtime/network/graph.ts";
import { product } from "./product.ts";

/**
 * [tokens, heads × headWidth] to [rows, kvHeads, length × group, headWidth]. The query heads that share a key head
 * become rows of one matrix, so keys and values are never repeated.
 */
export function splitHeads(frame: Frame, x: Value, heads: number): Value {
  const { graph, shape: { kvHeads, headWidth } } = frame;
  const grouped = inRows(frame, x, kvHeads, heads / kvHeads * headWidth);
  return graph.reshape(graph.op("Transpose", [grouped], { perm: [0, 2, 1, 3] }), 0, 0, -1, headWidth);
}

export function joinHeads({ graph, shape: { kvHeads, headWidth } }: Frame, x: Value, heads: number): Value {
  const grouped = graph.reshape(x, 0, 0, -1, heads / kvHeads * headWidth);
  return graph.reshape(graph.op("Transpose", [grouped], { perm: [0, 2, 1, 3] }), -1, heads * headWidth);
}

/** [rows, 1, length × group, length]. A token at position p sees itself and the p before it: its own example. */
function blockMask({ graph, shape, positions }: Frame): Value {
  const places = graph.op("Cast", [positions], { to: 1 });
  const ones = graph.add(graph.mul(places, graph.scalar(0)), graph.scalar(1));
  const columns = graph.op("CumSum", [ones, graph.integers(1)]);
  const asQueries = (x: Value): Value => graph.reshape(x, 0, -1, 1, 1);
  const keys = graph.reshape(columns, 0, 1, 1, -1);
  const visible = graph.op("And", [
    graph.op("LessOrEqual", [keys, asQueries(columns)]),
    graph.op("GreaterOrEqual", [keys, asQueries(graph.sub(columns, places))]),
  ]);
  const mask = graph.mul(graph.op("Cast", [graph.op("Not", [visible])], { to: 1 }), graph.scalar(HIDDEN));
  const repeated = graph.op("Concat", new Array(shape.heads / shape.kvHeads).fill(mask), { axis: 2 });
  const length = graph.op("Shape", [positions], { start: 1 });
  return graph.op("Reshape", [repeated, graph.op("Concat", [graph.integers(0, 1, -1), length], { axis: 0 })]);
}

/** Attention in plain operators, with the intermediate values that its derivative needs. */
export function maskedAttention(
  frame: Frame,
  query: Value,
  key: Value,
  value: Value,
): { q: Value; k: Value; v: Value; scale: number; weights: Value; mixed: Value; output: Value } {
  const { graph, shape: { heads, kvHeads, headWidth } } = frame;
  const [q, k, v] = [
    splitHeads(frame, query, heads),
    splitHeads(frame, key, kvHeads),
    splitHeads(frame, value, kvHeads),
  ];
  const scale = 1 / Math.sqrt(headWidth);
  const weights = graph.op("Softmax", [graph.add(product(graph, q, k, { transB: 1, scale }), blockMask(frame))]);
  const mixed = product(graph, weights, v);
  return { q, k, v, scale, weights, mixed, output: joinHeads(frame, mixed, heads) };
}
