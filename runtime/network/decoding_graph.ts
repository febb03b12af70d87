import { commonPrimitives, decoder } from "./decoder.ts";
import type { StoredWeights } from "./folder.ts";
import { Graph, type Value } from "./graph.ts";
import { isQuantisable, quantisedLinear } from "./quantise.ts";
import { floatsOf } from "./safetensors.ts";

/**
 * One pass over a batch of sequences, whose new tokens lie end to end. Only attention sees them in padded rows: `spread`
 * says which token stands at each place of those, and `gathered` where each token stands.
 *
 * Cache 2n holds layer n's keys and cache 2n + 1 its values: `past_i` takes what a sequence has so far, and `added` gives
 * what this pass adds to every cache. The token tables stay outside, as few rows are read.
 */
export function decodingGraph({ shape, tensors }: StoredWeights, int8: boolean): Graph {
  const graph = new Graph();
  const constant = (name: string): Value => graph.constant(name, floatsOf(tensors.get(name)!), tensors.get(name)!.dims);
  const frame = { graph, shape, positions: graph.input("positions", "int64", [1, "tokens"]) };
  const spread = graph.input("spread", "int64", ["rows", "length"]);
  const gathered = graph.input("gathered", "int64", ["tokens"]);
  const mask = graph.input("mask", "float32", ["rows", 1, "length", "total"]);
  const scored = graph.input("scored", "int64", ["scores"]);
  const [queries, keys] = [shape.heads * shape.headWidth, shape.kvHeads * shape.headWidth];

  const added: Value[] = [];
  const cached = (x: Value): Value => {
    const past = graph.input(`past_${added.push(x) - 1}`, "float32", ["rows", "past", keys]);
    return graph.op("Concat", [past, graph.op("Gather", [x, spread])], { axis: 1 });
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
    pick: (x) => graph.op("Gather", [x, scored]),
    attend(query, key, value): Value {
      const inputs = [graph.op("Gather", [query, spread]), cached(key), cached(value), mask];
      const attended = graph.op("Attention", inputs, { q_num_heads: shape.heads, kv_num_heads: shape.kvHeads });
      return graph.op("Gather", [graph.reshape(attended, -1, queries), gathered]);
    },
  }, graph.input("embedded", "float32", ["tokens", shape.width]));
  graph.output("added", graph.op("Concat", added, { axis: 0 }));
  graph.output("logits", common.linear(states, graph.input("candidates", "float32", ["words", shape.width])));
  return graph;
}
