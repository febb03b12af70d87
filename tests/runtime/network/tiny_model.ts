import { createModel, type CreateOptions, type Model, writeModel } from "../../../training/network/mod.ts";
import { BYTE_TOKENS, tokenizerWith } from "../../../training/network/vocabulary.ts";

const BYTE_LEVEL = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };
const MERGES = ["Ġ t", "h e", "Ġt he", "Ġ T", "ĠT he", "a t", "Ġ c", "Ġc at", "Ġ s", "Ġs at"]
  .map((merge) => merge.split(" ") as [string, string]);

/** A random model of the family, with a byte-level tokenizer of 288 tokens. */
export function tinyModel(shape: Partial<CreateOptions["shape"]> = {}, symbols = ["<file>", "<12>"]): Model {
  const tokenizer = tokenizerWith(
    { version: "1.0", normalizer: null, pre_tokenizer: BYTE_LEVEL, decoder: BYTE_LEVEL },
    [...BYTE_TOKENS, ...MERGES.map((merge) => merge.join(""))],
    MERGES,
    symbols,
  );
  return createModel({
    shape: { width: 32, layers: 2, heads: 4, kvHeads: 2, feedForward: 64, ...shape },
    tokenizer,
    seed: 1,
  });
}

/** A temporary folder, which holds the model if one is given. */
export async function modelFolder(model?: Model) {
  const path = await Deno.makeTempDir();
  if (model) await writeModel(path, model);
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

export function largestGap(a: ArrayLike<number>, b: ArrayLike<number>) {
  return Math.max(a.length === b.length ? 0 : Infinity, ...Array.from(a, (value, i) => Math.abs(value - b[i])));
}
