import * as v from "valibot";
import type { Model } from "../../runtime/network/folder.ts";
import { sizeOf } from "../../runtime/network/safetensors.ts";
import { Config, configOf, FINAL_NORM, type Shape, tokenTables, weightDims } from "../../runtime/network/shape.ts";
import { createTokenizer } from "../../runtime/network/tokenizer.ts";
import type { TokenizerFiles } from "../../runtime/network/tokenizer_files.ts";
import { noise, seeded } from "./random.ts";

/** Large enough that a token stays recognisable under what the layers add to it. */
export const EMBEDDING_DEVIATION = 0.25;

/** A tokenizer, perhaps with starting embeddings: [size, width], with a deviation of `EMBEDDING_DEVIATION`. */
export interface Vocabulary extends TokenizerFiles {
  readonly embeddings?: Float32Array;
}

export interface CreateOptions {
  readonly shape:
    & Pick<Shape, "width" | "layers" | "heads" | "kvHeads" | "feedForward">
    & Partial<Omit<Shape, "vocabulary">>;
  readonly tokenizer: Vocabulary;
  readonly seed: number;
}

/** Fresh weights. All initialisation is here. */
export function createModel({ shape: sizes, tokenizer: { embeddings, ...tokenizer }, seed }: CreateOptions): Model {
  const shape = v.parse(
    Config,
    configOf({
      headWidth: sizes.width / sizes.heads,
      context: 512,
      ropeBase: 10_000,
      normEpsilon: 1e-5,
      tied: true,
      ...sizes,
      vocabulary: createTokenizer(tokenizer).size,
    }),
  );
  if (embeddings && embeddings.length !== shape.vocabulary * shape.width) {
    throw new RangeError(
      `The embeddings are ${embeddings.length / shape.vocabulary} wide, and the model ${shape.width}`,
    );
  }
  const uniform = seeded(seed);
  const fresh = (name: string, dims: number[]): Float32Array => {
    const size = sizeOf(dims);
    if (tokenTables(shape).includes(name)) return embeddings?.slice() ?? noise(uniform, size, EMBEDDING_DEVIATION);
    // The first logits get a deviation of about 1.
    if (name === FINAL_NORM) return new Float32Array(size).fill(1 / (EMBEDDING_DEVIATION * Math.sqrt(shape.width)));
    if (dims.length === 1) return new Float32Array(size).fill(1);
    // What writes to the residual stream starts small, so that the layers together do not drown the embedding.
    const gain = /o_proj|down_proj/.test(name) ? EMBEDDING_DEVIATION / Math.sqrt(shape.layers) : 0.6;
    return noise(uniform, size, gain / Math.sqrt(dims[1]));
  };
  const weights = new Map(weightDims(shape).entries().map(([name, dims]) => [name, fresh(name, dims)]));
  return { shape, weights, tokenizer, metadata: {} };
}
