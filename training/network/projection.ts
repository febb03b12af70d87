import { Graph, type Value } from "../../runtime/network/graph.ts";
import { openSession } from "../../runtime/network/session.ts";
import { product } from "./product.ts";
import { noise, seeded } from "./random.ts";

const POWER_STEPS = 20;
const ORTHONORMALISING_STEPS = 20;

function unitRows(graph: Graph, x: Value): Value {
  return graph.op("LpNormalization", [x]);
}

/** Makes the columns orthonormal. Newton-Schulz, X ← 1.5·X − 0.5·X·XᵀX, takes every singular value to 1. */
function orthonormal(graph: Graph, matrix: Value): Value {
  let x = graph.div(matrix, graph.op("ReduceL2", [matrix]));
  for (let step = 0; step < ORTHONORMALISING_STEPS; step++) {
    const cubed = product(graph, x, product(graph, x, x, { transA: 1 }), { scale: 0.5 });
    x = graph.sub(graph.mul(x, graph.scalar(1.5)), cubed);
  }
  return x;
}

/**
 * Narrows rows to `width` by PCA, found by orthogonal iteration, and gives each a length of 1. The result is whitened:
 * otherwise the first component, which is word frequency, makes all common words neighbours.
 */
export async function project(rows: readonly Float32Array[], width: number): Promise<Float32Array[]> {
  const wide = rows[0].length;
  const data = new Float32Array(rows.length * wide);
  rows.forEach((row, index) => data.set(row, index * wide));

  const graph = new Graph();
  const table = graph.input("table", "float32", [rows.length, wide]);
  const centred = unitRows(graph, graph.sub(table, graph.op("ReduceMean", [table, graph.integers(0)])));
  const covariance = product(graph, centred, centred, { transA: 1 });
  let basis = graph.constant("start", noise(seeded(0), wide * width, 1), [wide, width]);
  for (let step = 0; step < POWER_STEPS; step++) basis = orthonormal(graph, product(graph, covariance, basis));
  graph.output("projected", unitRows(graph, orthonormal(graph, product(graph, centred, basis))));
  await using session = await openSession(graph);
  const { projected } = await session.run({ table: { data, dims: [rows.length, wide] } });
  return rows.map((_, index) => projected.subarray(index * width, (index + 1) * width));
}
