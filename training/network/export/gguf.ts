import * as v from "valibot";
import type { Model } from "../../../runtime/network/folder.ts";
import { isQuantisable } from "../../../runtime/network/quantise.ts";
import {
  EMBEDDING,
  FINAL_NORM,
  type LayerPart,
  outputLayer,
  weightDims,
  weightName,
} from "../../../runtime/network/shape.ts";
import { mergesOf } from "../../../runtime/network/tokenizer_files.ts";
import { encodeGguf, type GgufTensor, type GgufValue } from "./gguf_file.ts";

const LAYER_NAMES: Record<LayerPart, string> = {
  attentionNorm: "attn_norm",
  query: "attn_q",
  key: "attn_k",
  value: "attn_v",
  output: "attn_output",
  feedForwardNorm: "ffn_norm",
  gate: "ffn_gate",
  up: "ffn_up",
  down: "ffn_down",
};
const TOKEN_TYPES = { normal: 1, control: 3, unused: 5 };
const FILE_TYPES = { F16: 1, Q8_0: 7 };

const ByteLevel = v.object({
  type: v.literal("ByteLevel"),
  add_prefix_space: v.literal(false),
  use_regex: v.optional(v.literal(true)),
});
const Digits = v.object({ type: v.literal("Digits"), individual_digits: v.literal(true) });
/** llama.cpp knows a pre-tokenizer only by name. */
const PRE_TOKENIZERS = { "gpt-2": ByteLevel, smollm: v.object({ pretokenizers: v.strictTuple([Digits, ByteLevel]) }) };

/** Hugging Face rotates feature i with i + half of a head, and llama.cpp rotates neighbours. */
function interleaved(matrix: Float32Array, width: number, headWidth: number): Float32Array {
  const result = new Float32Array(matrix.length);
  for (let row = 0; row < matrix.length / width; row++) {
    const feature = row % headWidth;
    const from = row - feature + (feature >> 1) + feature % 2 * headWidth / 2;
    result.set(matrix.subarray(from * width, (from + 1) * width), row * width);
  }
  return result;
}

function tensorsOf({ shape, weights }: Model, int8: boolean): Map<string, GgufTensor> {
  const sizes = weightDims(shape);
  const tensors = new Map<string, GgufTensor>();
  const add = (name: string, source: string, rotated = false): void => {
    const [dims, values] = [sizes.get(source)!, weights.get(source)!];
    tensors.set(`${name}.weight`, {
      type: dims.length === 1 ? "F32" : int8 && isQuantisable(dims) ? "Q8_0" : "F16",
      dims,
      values: rotated ? interleaved(values, shape.width, shape.headWidth) : values,
    });
  };
  add("token_embd", EMBEDDING);
  add("output_norm", FINAL_NORM);
  if (!shape.tied) add("output", outputLayer(shape));
  for (let layer = 0; layer < shape.layers; layer++) {
    for (const part of Object.keys(LAYER_NAMES) as LayerPart[]) {
      add(`blk.${layer}.${LAYER_NAMES[part]}`, weightName(layer, part), part === "query" || part === "key");
    }
  }
  return tensors;
}

function vocabularyOf({ shape, tokenizer }: Model): Record<string, GgufValue> {
  const tokens = Array.from({ length: shape.vocabulary }, (_, id) => `[PAD${id}]`);
  const types = new Int32Array(shape.vocabulary).fill(TOKEN_TYPES.unused);
  const { model, added_tokens: symbols } = tokenizer.definition;
  for (const [token, id] of Object.entries(model.vocab)) [tokens[id], types[id]] = [token, TOKEN_TYPES.normal];
  for (const { content, id } of symbols) [tokens[id], types[id]] = [content, TOKEN_TYPES.control];
  // Given none, llama.cpp would start and stop at token 11, which is ordinary text.
  const last = shape.vocabulary - 1;
  return {
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": types,
    "tokenizer.ggml.merges": mergesOf(tokenizer).map((merge) => merge.join(" ")),
    "tokenizer.ggml.bos_token_id": shape.bosToken ?? last,
    "tokenizer.ggml.eos_token_id": [shape.eosToken].flat()[0] ?? last,
    "tokenizer.ggml.add_bos_token": false,
  };
}

/**
 * The model as llama.cpp loads it, or nothing if its pre-tokenizer is not one that we can name. llama.cpp's converter
 * takes only tokenizers on its own list, which a pruned vocabulary is not, so Bough writes the file itself.
 */
export function ggufOf(model: Model, int8: boolean): Uint8Array | undefined {
  const { shape, tokenizer: { definition } } = model;
  const pre = Object.entries(PRE_TOKENIZERS).find(([, schema]) => v.is(schema, definition.pre_tokenizer))?.[0];
  if (pre === undefined) return undefined;
  return encodeGguf({
    "general.architecture": "llama",
    "general.file_type": FILE_TYPES[int8 ? "Q8_0" : "F16"],
    "general.quantization_version": 2,
    "llama.vocab_size": shape.vocabulary,
    "llama.context_length": shape.context,
    "llama.embedding_length": shape.width,
    "llama.block_count": shape.layers,
    "llama.feed_forward_length": shape.feedForward,
    "llama.attention.head_count": shape.heads,
    "llama.attention.head_count_kv": shape.kvHeads,
    "llama.attention.key_length": shape.headWidth,
    "llama.attention.value_length": shape.headWidth,
    "llama.attention.layer_norm_rms_epsilon": { float: shape.normEpsilon },
    "llama.rope.dimension_count": shape.headWidth,
    "llama.rope.freq_base": { float: shape.ropeBase },
    "tokenizer.ggml.pre": pre,
    ...vocabularyOf(model),
  }, tensorsOf(model, int8));
}
