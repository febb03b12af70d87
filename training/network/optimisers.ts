import type { Graph, Value } from "../../runtime/network/graph.ts";
import { product } from "./product.ts";

const MOMENTUM = 0.95;
const [BETA_1, BETA_2] = [0.9, 0.99];
const EPSILON = 1e-10;

/**
 * Four odd quintics that together take every singular value from 0.008 to 1.99 to within an eighth of 1. They are steps
 * two to five of Polar Express (Amsel and others, 2025).
 */
const QUINTICS = [
  [4.107059, -2.947850, 0.544843],
  [3.948691, -2.908902, 0.551819],
  [3.318420, -2.488488, 0.510049],
  [2.300652, -1.668904, 0.418807],
] as const;
const LARGEST_SINGULAR_VALUE = 1.9;

/** Which way to move, before the learning rate, and the optimiser's next state. */
export interface Update {
  readonly direction: Value;
  readonly moments: readonly Value[];
}

/** `count` matrices of one size, laid end to end. */
export interface Stack {
  readonly count: number;
  readonly rows: number;
  readonly columns: number;
}

/**
 * The nearest orthogonal matrix to each of a stack, roughly. The iteration runs on the small Gram matrix, and the
 * long side is multiplied only twice.
 */
export function orthogonalise(graph: Graph, flat: Value, { count, rows, columns }: Stack): Value {
  const x = graph.reshape(flat, count, rows, columns);
  const tall = rows >= columns;
  const side = Math.min(rows, columns);
  const diagonal = (value: number): Value => {
    const data = new Float32Array(side * side).map((_, i) => i % (side + 1) === 0 ? value : 0);
    return graph.constant(`diagonal_${side}_${value}`, data, [side, side]);
  };
  const raw = product(graph, x, x, tall ? { transA: 1 } : { transB: 1 });
  // The Gram matrix's norm bounds the largest squared singular value.
  const norm = graph.op("ReduceL2", [raw, graph.integers(1, 2)]);
  const bound = graph.add(graph.div(norm, graph.scalar(LARGEST_SINGULAR_VALUE ** 2)), graph.scalar(1e-16));
  let gram = graph.div(raw, bound);
  let total: Value | undefined;
  for (const [a, b, c] of QUINTICS) {
    // a + b·G + c·G², as a + c·G·(G + b/c)
    const factor = graph.add(product(graph, gram, graph.add(gram, diagonal(b / c)), { scale: c }), diagonal(a));
    total = total ? product(graph, total, factor) : factor;
    gram = product(graph, factor, product(graph, gram, factor));
  }
  const scaled = graph.div(total!, graph.op("Sqrt", [bound]));
  // A tall matrix moves further, so that each output changes as much as a square one's would.
  const scale = Math.sqrt(Math.max(1, rows / columns));
  return graph.reshape(tall ? product(graph, x, scaled, { scale }) : product(graph, scaled, x), -1);
}

/** Muon: Nesterov momentum, orthogonalised. */
export function muon(graph: Graph, gradient: Value, [momentum]: readonly Value[], stack: Stack): Update {
  const carried = (previous: Value): Value => graph.add(graph.mul(previous, graph.scalar(MOMENTUM)), gradient);
  const next = carried(momentum);
  return { direction: orthogonalise(graph, carried(next), stack), moments: [next] };
}

/** Adam's direction, where `step` counts from 1. */
export function adam(graph: Graph, gradient: Value, [mean, square]: readonly Value[], step: Value): Update {
  const averaged = (previous: Value, value: Value, beta: number): Value =>
    graph.add(graph.mul(previous, graph.scalar(beta)), graph.mul(value, graph.scalar(1 - beta)));
  const unbiased = (average: Value, beta: number): Value =>
    graph.div(average, graph.sub(graph.scalar(1), graph.op("Pow", [graph.scalar(beta), step])));
  const moments = [averaged(mean, gradient, BETA_1), averaged(square, graph.mul(gradient, gradient), BETA_2)];
  const deviation = graph.add(graph.op("Sqrt", [unbiased(moments[1], BETA_2)]), graph.scalar(EPSILON));
  return { direction: graph.div(unbiased(moments[0], BETA_1), deviation), moments };
}
