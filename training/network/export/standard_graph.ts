import { commonPrimitives, decoder, type Frame, inRows } from "../../../runtime/network/decoder.ts";
import type { Model } from "../../../runtime/network/folder.ts";
import { Graph, type Value } from "../../../runtime/network/graph.ts";
import { BLOCK, isQuantisable, quantise } from "../../../runtime/network/quantise.ts";
import { EMBEDDING, outputLayer, weightDims } from "../../../runtime/network/shape.ts";

/** [batch, 1, length, total] booleans: a token sees itself and those before it that `attention_mask` does not hide. */
function visibility({ graph, positions }: Frame): Value {
  const given = graph.input("attention_mask", "int64", ["batch", "total"]);
  const open = graph.op("Greater", [given, graph.integers(0)]);
  const ones = graph.op("Expand", [graph.integers(1), graph.op("Shape", [given], { start: 1 })]);
  const keys = graph.op("CumSum", [ones, graph.constant("first_axis", BigInt64Array.of(0n), [])]);
  const from = graph.op("Neg", [graph.op("Shape", [positions], { start: 1 })]);
  const queries = graph.op("Slice", [keys, from, graph.integers(Number.MAX_SAFE_INTEGER)]);
  return graph.op("And", [
    graph.reshape(open, 0, 1, 1, -1),
    graph.op("LessOrEqual", [keys, graph.reshape(queries, -1, 1)]),
  ]);
}

/** The whole model in standard operators, with the inputs and outputs that Hugging Face's ONNX exports have. */
export function standardGraph({ shape, weights }: Model, int8: boolean): Graph {
  const graph = new Graph();
  const dims = weightDims(shape);
  const ids = graph.input("input_ids", "int64", ["batch", "length"]);
  const frame = { graph, shape, positions: graph.input("position_ids", "int64", ["batch", "length"]) };
  const mask = visibility(frame);

  /** A weight, rearranged before it is widened, so that the runtime can keep it in 8 bits. */
  const weight = (name: string, rearrange = (x: Value): Value => x, axis = 1): Value => {
    const sizes = dims.get(name)!;
    if (!int8 || !isQuantisable(sizes)) return rearrange(graph.constant(name, weights.get(name)!, sizes));
    const { values, scales } = quantise(weights.get(name)!);
    return graph.op("DequantizeLinear", [
      rearrange(graph.constant(name, values, sizes)),
      rearrange(graph.constant(`${name}.scales`, scales, [sizes[0], sizes[1] / BLOCK])),
    ], { axis, block_size: BLOCK });
  };
  const linear = (x: Value, name: string): Value =>
    graph.op("MatMul", [x, weight(name, (matrix) => graph.op("Transpose", [matrix], { perm: [1, 0] }), 0)]);

  const { heads, kvHeads, headWidth } = shape;
  const presents = new Map<string, Value>();
  const attend = (query: Value, key: Value, value: Value, layer: number): Value => {
    const kinds = ["key", "value"];
    const [attended, ...present] = graph.ops(
      "Attention",
      [
        inRows(frame, query, heads * headWidth),
        ...[key, value].map((x) => inRows(frame, x, kvHeads * headWidth)),
        mask,
        ...kinds.map((kind) =>
          graph.input(`past_key_values.${layer}.${kind}`, "float32", ["batch", kvHeads, "past", headWidth])
        ),
      ],
      { q_num_heads: heads, kv_num_heads: kvHeads },
      3,
    );
    kinds.forEach((kind, i) => presents.set(`present.${layer}.${kind}`, present[i]));
    return graph.reshape(attended, -1, heads * headWidth);
  };

  const common = commonPrimitives(frame);
  const states = decoder(
    shape,
    { ...common, norm: (x, gain) => common.norm(x, weight(gain)), linear, attend, pick: (x) => x },
    weight(EMBEDDING, (table) => graph.op("Gather", [table, graph.reshape(ids, -1)])),
  );
  const logits = inRows(frame, linear(states, outputLayer(shape)), shape.vocabulary);
  graph.output("logits", logits, ["batch", "length", shape.vocabulary]);
  for (const [name, cache] of presents) graph.output(name, cache, ["batch", kvHeads, "total", headWidth]);
  return graph;
}
