import { ByteLevelPreTokenizer } from "@huggingface/tokenizers";
import { ModelFileError } from "../../runtime/network/errors.ts";
import { readWeights } from "../../runtime/network/folder.ts";
import { floatsOf } from "../../runtime/network/safetensors.ts";
import { EMBEDDING } from "../../runtime/network/shape.ts";
import { createTokenizer } from "../../runtime/network/tokenizer.ts";
import {
  type Merge,
  mergesOf,
  readTokenizerFiles,
  type TokenizerFiles,
} from "../../runtime/network/tokenizer_files.ts";
import { EMBEDDING_DEVIATION, type Vocabulary } from "./create_model.ts";
import { project } from "./projection.ts";
import { noise, seeded } from "./random.ts";

/** How byte-level BPE spells each of the 256 bytes. */
export const BYTE_TOKENS: readonly string[] = Object.values(
  new ByteLevelPreTokenizer({ type: "ByteLevel" }).byte_encoder,
);

const WHOLE_WORD = /^Ġ[a-z]+$/;
const SIZE_MULTIPLE = 32;

export interface VocabularyOptions {
  /** Added tokens, which no text encodes to. */
  readonly symbols: readonly string[];
  /** Each is lower-cased and given a leading space, and then encodes as it does in the base. */
  readonly words: readonly string[];
  /** Filled with the base's commonest whole words. It is exceeded only if `words` need more. */
  readonly size: number;
  readonly width: number;
}

/** A vocabulary's size, rounded up so that other engines can load it. */
export function roundedSize(tokens: number): number {
  return Math.ceil(tokens / SIZE_MULTIPLE) * SIZE_MULTIPLE;
}

/** Special tokens, numbered from `first`. */
export function addedTokens(contents: readonly string[], first: number): TokenizerFiles["definition"]["added_tokens"] {
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };
  return contents.map((content, index) => ({ id: first + index, content, ...flags }));
}

/** A tokenizer like `base`, with these tokens and merges, then the symbols, then unused ones to round its size. */
export function tokenizerWith(
  base: Readonly<Record<string, unknown>>,
  tokens: readonly string[],
  merges: readonly Merge[],
  symbols: readonly string[],
): TokenizerFiles {
  const clash = symbols.find((symbol, index) => tokens.includes(symbol) || symbols.indexOf(symbol) < index);
  if (clash !== undefined) throw new RangeError(`The symbol ${clash} is given twice, or is also an ordinary token`);
  const used = tokens.length + symbols.length;
  const unused = Array.from({ length: roundedSize(used) - used }, (_, index) => `<unused${index}>`);
  return {
    definition: {
      ...base,
      post_processor: null,
      added_tokens: addedTokens([...symbols, ...unused], tokens.length),
      model: {
        type: "BPE",
        vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
        merges: merges.map((merge) => merge.join(" ")),
      },
    },
    config: { tokenizer_class: "PreTrainedTokenizerFast", clean_up_tokenization_spaces: false },
  };
}

function prune(base: TokenizerFiles, { symbols, words, size }: VocabularyOptions): [string[], Merge[]] {
  const { vocab } = base.definition.model;
  const merges = mergesOf(base);
  const sources = Map.groupBy(merges, (merge) => merge.join(""));
  const kept = new Set(BYTE_TOKENS);
  const keep = (token: string): void => {
    if (kept.has(token)) return;
    kept.add(token);
    sources.get(token)?.flat().forEach(keep);
  };

  const spellings = new Map(Object.entries(vocab).map(([token, id]) => [id, token]));
  const { encode } = createTokenizer(base);
  for (const word of words) encode(` ${word.trim().toLowerCase()}`).forEach((id) => keep(spellings.get(id)!));
  // BPE learns the commonest merges first. A word is taken back if its parts do not fit.
  const room = roundedSize(size) - symbols.length;
  for (const token of sources.keys().filter((token) => WHOLE_WORD.test(token))) {
    const before = kept.size;
    if (before >= room) break;
    keep(token);
    if (kept.size > room) [...kept].slice(before).forEach((extra) => kept.delete(extra));
  }
  return [
    [...BYTE_TOKENS, ...sources.keys().filter((token) => kept.has(token))],
    merges.filter((merge) => kept.has(merge.join(""))),
  ];
}

/** A small byte-level BPE vocabulary cut from a pretrained model's, with starting embeddings from the same model. */
export async function deriveVocabulary(
  baseFolder: string,
  options: VocabularyOptions,
): Promise<Vocabulary & { embeddings: Float32Array }> {
  const { width } = options;
  const base = await readTokenizerFiles(baseFolder);
  const { shape, tensors } = await readWeights(baseFolder);
  const { vocab } = base.definition.model;
  if (!Object.hasOwn(vocab, "Ġ")) throw new ModelFileError(`The tokenizer in ${baseFolder} is not byte-level BPE`);
  if (width > shape.width) throw new RangeError(`A width of ${width} is more than the base's, ${shape.width}`);

  const [tokens, merges] = prune(base, options);
  const files = tokenizerWith(base.definition, tokens, merges, options.symbols);
  const inherited = [...tokens.entries()].filter(([, token]) => Object.hasOwn(vocab, token));
  const table = tensors.get(EMBEDDING)!;
  const projected = await project(
    inherited.map(([, token]) => floatsOf(table, vocab[token] * shape.width, shape.width)),
    width,
  );
  const embeddings = noise(seeded(0), createTokenizer(files).size * width, EMBEDDING_DEVIATION);
  const length = EMBEDDING_DEVIATION * Math.sqrt(width);
  inherited.forEach(([id], index) => embeddings.set(projected[index].map((value) => value * length), id * width));
  return { ...files, embeddings };
}
