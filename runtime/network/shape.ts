import * as v from "valibot";

/** The sizes of a Llama-shaped decoder. */
export interface Shape {
  readonly width: number;
  readonly layers: number;
  readonly heads: number;
  readonly kvHeads: number;
  readonly headWidth: number;
  readonly feedForward: number;
  readonly vocabulary: number;
  /** The most tokens in one sequence. */
  readonly context: number;
  readonly ropeBase: number;
  readonly normEpsilon: number;
  /** Whether the embedding also serves as the output layer. */
  readonly tied: boolean;
  /** Bough does not use these; they are kept for other engines. */
  readonly bosToken?: number | null;
  readonly eosToken?: number | number[] | null;
}

const Count = v.pipe(v.number(), v.integer(), v.minValue(1));
const Positive = v.pipe(v.number(), v.gtValue(0));

function only<const T extends v.Literal>(value: T, what: string): v.GenericSchema<T> {
  return v.literal(value, (issue) => `the ${what} ${issue.received} is not supported, only ${issue.expected}`);
}

/** A Hugging Face config.json, with that library's defaults, as a shape. */
export const Config: v.GenericSchema<unknown, Shape> = v.pipe(
  v.object({
    model_type: only("llama", "architecture"),
    hidden_act: v.optional(only("silu", "activation")),
    attention_bias: v.optional(only(false, "bias setting")),
    mlp_bias: v.optional(only(false, "bias setting")),
    rope_scaling: v.optional(v.null("scaled RoPE is not supported")),
    rope_parameters: v.nullish(v.object({ rope_type: v.optional(only("default", "RoPE type")), rope_theta: Positive })),
    rope_theta: v.optional(Positive, 10_000),
    hidden_size: Count,
    num_hidden_layers: Count,
    num_attention_heads: Count,
    num_key_value_heads: v.nullish(Count),
    head_dim: v.nullish(Count),
    intermediate_size: Count,
    vocab_size: Count,
    max_position_embeddings: v.optional(Count, 2048),
    rms_norm_eps: v.optional(Positive, 1e-6),
    tie_word_embeddings: v.optional(v.boolean(), false),
    bos_token_id: v.nullish(v.number(), null),
    eos_token_id: v.nullish(v.union([v.number(), v.array(v.number())]), null),
  }),
  v.transform((config): Shape => ({
    width: config.hidden_size,
    layers: config.num_hidden_layers,
    heads: config.num_attention_heads,
    kvHeads: config.num_key_value_heads ?? config.num_attention_heads,
    headWidth: config.head_dim ?? config.hidden_size / config.num_attention_heads,
    feedForward: config.intermediate_size,
    vocabulary: config.vocab_size,
    context: config.max_position_embeddings,
    ropeBase: config.rope_parameters?.rope_theta ?? config.rope_theta,
    normEpsilon: config.rms_norm_eps,
    tied: config.tie_word_embeddings,
    bosToken: config.bos_token_id,
    eosToken: config.eos_token_id,
  })),
  v.check((shape) => shape.headWidth % 2 === 0, "the width of a head must be an even number"),
  v.check((shape) => shape.heads % shape.kvHeads === 0, "the heads must be a multiple of the key-value heads"),
);

export function configOf(shape: Shape): Record<string, unknown> {
  return {
    architectures: ["LlamaForCausalLM"],
    model_type: "llama",
    hidden_act: "silu",
    hidden_size: shape.width,
    num_hidden_layers: shape.layers,
    num_attention_heads: shape.heads,
    num_key_value_heads: shape.kvHeads,
    head_dim: shape.headWidth,
    intermediate_size: shape.feedForward,
    vocab_size: shape.vocabulary,
    max_position_embeddings: shape.context,
    rope_theta: shape.ropeBase,
    rms_norm_eps: shape.normEpsilon,
    tie_word_embeddings: shape.tied,
    bos_token_id: shape.bosToken ?? null,
    eos_token_id: shape.eosToken ?? null,
    torch_dtype: "float16",
  };
}

export const EMBEDDING = "model.embed_tokens.weight";
export const FINAL_NORM = "model.norm.weight";

export function outputLayer(shape: Shape): string {
  return shape.tied ? EMBEDDING : "lm_head.weight";
}

/** The weights that have a row for each token. */
export function tokenTables(shape: Shape): string[] {
  return [...new Set([EMBEDDING, outputLayer(shape)])];
}

const LAYER_PARTS = {
  attentionNorm: "input_layernorm",
  query: "self_attn.q_proj",
  key: "self_attn.k_proj",
  value: "self_attn.v_proj",
  output: "self_attn.o_proj",
  feedForwardNorm: "post_attention_layernorm",
  gate: "mlp.gate_proj",
  up: "mlp.up_proj",
  down: "mlp.down_proj",
} as const;

export type LayerPart = keyof typeof LAYER_PARTS;

export function weightName(layer: number, part: LayerPart): string {
  return `model.layers.${layer}.${LAYER_PARTS[part]}.weight`;
}

/** Every weight's name and dimensions. A matrix is [outputs, inputs]. */
export function weightDims(shape: Shape): Map<string, number[]> {
  const { width, feedForward } = shape;
  const [queries, keys] = [shape.heads * shape.headWidth, shape.kvHeads * shape.headWidth];
  const parts: Record<LayerPart, number[]> = {
    attentionNorm: [width],
    query: [queries, width],
    key: [keys, width],
    value: [keys, width],
    output: [width, queries],
    feedForwardNorm: [width],
    gate: [feedForward, width],
    up: [feedForward, width],
    down: [width, feedForward],
  };
  const dims = new Map(tokenTables(shape).map((name) => [name, [shape.vocabulary, width]]));
  for (let layer = 0; layer < shape.layers; layer++) {
    for (const part of Object.keys(parts) as LayerPart[]) dims.set(weightName(layer, part), parts[part]);
  }
  return dims.set(FINAL_NORM, [width]);
}
