import { type Frame, type Primitives, rotation } from "../../runtime/network/decoder.ts";
import type { Graph, Value } from "../../runtime/network/graph.ts";
import { joinHeads, maskedAttention, splitHeads } from "./masked_attention.ts";
import { product } from "./product.ts";

export interface TrainingFrame extends Frame {
  /** Integers: the tokens of the batch that come just before a learned one. */
  readonly picked: Value;
}

/** The decoder's primitives, and those that only training adds around it. */
export interface TrainingPrimitives extends Primitives {
  embed(table: Value, tokens: Value): Value;
  /** The summed loss of logits, [predictions, choices], against targets, [predictions, 1]. */
  crossEntropy(logits: Value, targets: Value): Value;
}

/** From the gradient of a primitive's output, and its arguments, to the gradients of its leading arguments. */
type Rule<Name extends keyof TrainingPrimitives> = (
  frame: TrainingFrame,
  gradient: Value,
  ...args: Parameters<TrainingPrimitives[Name]>
) => Value[];

function filled(graph: Graph, like: Value, value: Value): Value {
  return graph.op("Expand", [value, graph.op("Shape", [like])]);
}

function rowSums(graph: Graph, x: Value): Value {
  return graph.op("ReduceSum", [x, graph.integers(-1)]);
}

export const DERIVATIVES: { readonly [Name in keyof TrainingPrimitives]: Rule<Name> } = {
  add: (_, gradient) => [gradient, gradient],

  linear: ({ graph }, gradient, x, weight) => [
    graph.op("Gemm", [gradient, weight]),
    graph.op("Gemm", [gradient, x], { transA: 1 }),
  ],

  // y = x · gain / √power, where power = mean(x²) + ε.
  norm({ graph, shape }, gradient, x, gain): Value[] {
    const width = graph.scalar(shape.width);
    const squares = graph.op("ReduceSumSquare", [x, graph.integers(-1)]);
    const power = graph.add(graph.div(squares, width), graph.scalar(shape.normEpsilon));
    const inverse = graph.op("Reciprocal", [graph.op("Sqrt", [power])]);
    const alongX = graph.mul(gradient, x);
    const pull = graph.div(product(graph, alongX, graph.reshape(gain, -1, 1)), graph.mul(power, width));
    return [
      graph.mul(graph.sub(graph.mul(gradient, gain), graph.mul(x, pull)), inverse),
      graph.reshape(product(graph, graph.reshape(inverse, 1, -1), alongX), -1),
    ];
  },

  rotate: (frame, gradient, _, heads) => [rotation(frame, gradient, heads, -1)],

  attend(frame, gradient, query, key, value): Value[] {
    const { graph, shape: { heads, kvHeads } } = frame;
    const { q, k, v, scale, weights, mixed } = maskedAttention(frame, query, key, value);
    const ofMixed = splitHeads(frame, gradient, heads);
    // The softmax needs Σ weights · ofWeights for each query, which equals this much smaller sum.
    const expected = rowSums(graph, graph.mul(ofMixed, mixed));
    const ofScores = graph.mul(graph.sub(product(graph, ofMixed, v, { transB: 1 }), expected), weights);
    return [
      joinHeads(frame, product(graph, ofScores, k, { scale }), heads),
      joinHeads(frame, product(graph, ofScores, q, { transA: 1, scale }), kvHeads),
      joinHeads(frame, product(graph, weights, ofMixed, { transA: 1 }), kvHeads),
    ];
  },

  // y = gate · σ · up, so dy/dgate = σ · up + y · (1 − σ) = y + σ · (up − y).
  swiglu({ graph }, gradient, gate, up): Value[] {
    const sigmoid = graph.op("Sigmoid", [gate]);
    const silu = graph.mul(gate, sigmoid);
    const y = graph.mul(silu, up);
    return [graph.mul(graph.add(graph.mul(graph.sub(up, y), sigmoid), y), gradient), graph.mul(gradient, silu)];
  },

  pick: ({ graph, picked }, gradient, x) => [
    graph.op("ScatterND", [filled(graph, x, graph.scalar(0)), graph.reshape(picked, -1, 1), gradient]),
  ],

  // The table holds only the batch's words, so a product with their one-hot rows is several times faster than a scatter.
  embed({ graph }, gradient, table, tokens): Value[] {
    const count = graph.op("Shape", [table], { end: 1 });
    const words = graph.op("EyeLike", [graph.op("ConstantOfShape", [graph.op("Concat", [count, count], { axis: 0 })])]);
    return [graph.op("Gemm", [graph.op("Gather", [words, tokens]), gradient], { transA: 1 })];
  },

  crossEntropy({ graph }, gradient, logits, targets): Value[] {
    const inputs = [graph.op("Softmax", [logits]), targets, filled(graph, targets, graph.scalar(-1))];
    return [graph.mul(graph.op("ScatterElements", inputs, { axis: 1, reduction: "add" }), gradient)];
  },
};
