import { commonPrimitives, decoder, inRows } from "./decoder.ts";
import type { StoredWeights } from "./folder.ts";
import { Graph, type Value } from "./graph.ts";
import { isQuantisable, quantisedLinear } from "./quantise.ts";
import { floatsOf } from "./safetensors.ts";

/**
 * One pass over a batch of sequences. Cache 2n holds layer n's keys and cache 2n + 1 its values: `past_i` takes what
 * a sequence has so far, and `new_i` gives what this pass adds. The token tables stay outside, as few rows are read.
 */
export function decodingGraph({ shape, tensors }: StoredWeights, int8: boolean): Graph {
  const graph = new Graph();
  const constant = (name: string): Value => graph.constant(name, floatsOf(tensors.get(name)!), tensors.get(name)!.dims);
  const frame = { graph, shape, positions: graph.input("positions", "int64", ["rows", "length"]) };
  const mask = graph.input("mask", "float32", ["rows", 1, "length", "total"]);
  const last = graph.input("last", "int64", ["rows"]);
  const [queries, keys] = [shape.heads * shape.headWidth, shape.kvHeads * shape.headWidth];

  const cached = (x: Value, cache: number): Value => {
    graph.output(`new_${cache}`, x);
    const past = graph.input(`past_${cache}`, "float32", ["rows", "past", keys]);
    return graph.op("Concat", [past, inRows(frame, x, keys)], { axis: 1 });
  };
  const common = commonPrimitives(frame);
  const states = decoder(shape, {
    ...common,
    norm: (x, gain) => common.norm(x, constant(gain)),
    linear(x, weight): Value {
      const tensor = tensors.get(weight)!;
      return int8 && isQuantisable(tensor.dims)
        ? quantisedLinear(graph, x, weight, floatsOf(tensor), tensor.dims)
        : common.linear(x, constant(weight));
    },
    pick: (x) => graph.op("Gather", [x, last]),
    attend(query, key, value, layer): Value {
      const inputs = [inRows(frame, query, queries), cached(key, 2 * layer), cached(value, 2 * layer + 1), mask];
      const attended = graph.op("Attention", inputs, { q_num_heads: shape.heads, kv_num_heads: shape.kvHeads });
      return graph.reshape(attended, -1, queries);
    },
  }, graph.input("embedded", "float32", ["tokens", shape.width]));
  graph.output("states", states);
  return graph;
}
