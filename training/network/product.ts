import type { Graph, Value } from "../../runtime/network/graph.ts";

interface ProductOptions {
  readonly transA?: 0 | 1;
  readonly transB?: 0 | 1;
  readonly scale?: number;
}

/** A batch of matrix products, with no copy made to transpose or scale. */
export function product(graph: Graph, a: Value, b: Value, options: ProductOptions = {}): Value {
  const { transA = 0, transB = 0, scale = 1 } = options;
  return graph.op("com.microsoft:FusedMatMul", [a, b], { transA, transB, alpha: { float: scale } });
}
