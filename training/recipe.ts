import { Encoder } from "../runtime/models/local/encoder.ts";
import { EMBEDDED } from "../runtime/models/local/mod.ts";
import { SPECIAL_SYMBOLS, TASK_WORDS } from "../runtime/models/local/symbols.ts";
import { EMBEDDING } from "../runtime/network/shape.ts";
import { createTokenizer } from "../runtime/network/tokenizer.ts";
import { createModel, deriveVocabulary, type Example, type Model, readModel, type Vocabulary } from "./network/mod.ts";
import { knownWords } from "./tasks/wordings.ts";
import { toExample, withoutEnding } from "./traces/examples.ts";
import type { Trace } from "./traces/trace.ts";

export const SHAPE = { width: 192, layers: 6, heads: 6, kvHeads: 3, feedForward: 512 };
const VOCABULARY_SIZE = 12_288;
/** Ordinary words move slowly, so that they stay near the synonyms that training never shows. */
const WORD_RATE = 0.3;

/** Endings are a fifth of the tokens and soon learned, so most examples stop at their last call. */
const ENDINGS_ONE_IN = 3;

async function vocabularyFrom(base?: string): Promise<Vocabulary> {
  if (base === undefined) {
    const { tokenizer, weights } = await readModel(EMBEDDED);
    return { ...tokenizer, embeddings: weights.get(EMBEDDING) };
  }
  const words = [...knownWords(), ...TASK_WORDS];
  return deriveVocabulary(base, { symbols: SPECIAL_SYMBOLS, words, size: VOCABULARY_SIZE, width: SHAPE.width });
}

/** New layers, on the word embeddings of the pretrained model in the folder `base`, or else of the embedded model. */
export async function freshModel(seed: number, base?: string): Promise<Model> {
  return createModel({ shape: SHAPE, tokenizer: await vocabularyFrom(base), seed });
}

export function embeddingRates({ shape, tokenizer }: Model): Float32Array {
  const rates = new Float32Array(shape.vocabulary).fill(WORD_RATE);
  for (const { id } of tokenizer.definition.added_tokens) rates[id] = 1;
  return rates;
}

/** Those that are too long for the model are left out. */
export async function examplesFor(
  model: Model,
  words: readonly string[],
  traces: AsyncIterable<Trace>,
): Promise<Example[]> {
  const encoder = new Encoder(createTokenizer(model.tokenizer), words);
  const examples: Example[] = [];
  for await (const trace of traces) {
    const example = toExample(examples.length % ENDINGS_ONE_IN === 0 ? trace : withoutEnding(trace), encoder);
    if (example.tokens.length <= model.shape.context) examples.push(example);
  }
  return examples;
}
