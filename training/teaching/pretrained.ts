import { createReadStream } from "node:fs";
import { text as readText } from "node:stream/consumers";
import { messageOf, UsageError } from "../../runtime/faults.ts";
import { SPECIAL_SYMBOLS } from "../../runtime/models/local/symbols.ts";
import { tokenTables } from "../../runtime/network/shape.ts";
import { createTokenizer, type Tokenizer } from "../../runtime/network/tokenizer.ts";
import { addedTokens, type Example, type Model, roundedSize } from "../network/mod.ts";

/** Examples hold their tokens in 16 bits. */
const LARGEST_VOCABULARY = 2 ** 16;
const PASSAGE_TOKENS = 128;
const MOST_BYTES_A_TOKEN = 8;

export function missingSymbols({ tokenizer }: Model): string[] {
  return SPECIAL_SYMBOLS.filter((symbol) => !tokenizer.definition.added_tokens.some((t) => t.content === symbol));
}

/** Capitalised words of middling frequency, which a pretrained model already copies well, then any other tokens. */
function* names(tokenizer: Tokenizer): Generator<number, never> {
  for (let id = tokenizer.size >> 1; id < tokenizer.size; id++) {
    if (/^ ?[A-Z][a-z]+$/.test(tokenizer.decode([id]))) yield id;
  }
  for (let id = 0;; id++) yield id % tokenizer.size;
}

/**
 * Gives each of Bough's symbols a token of its own, where the base would spend three or four on it. A mark starts from
 * the embedding of its word, and a slot from that of a name. Tasks are shown in lower case, so neither meets its twin.
 */
export function withSymbols(model: Model): Model {
  const symbols = missingSymbols(model);
  if (symbols.length === 0) return model;
  const { shape, tokenizer: { definition, config } } = model;
  const tokenizer = createTokenizer(model.tokenizer);
  const first = tokenizer.size;
  const vocabulary = Math.max(shape.vocabulary, roundedSize(first + symbols.length));
  if (vocabulary > LARGEST_VOCABULARY) {
    throw new UsageError(`Bough trains a vocabulary of up to ${LARGEST_VOCABULARY} tokens; this needs ${vocabulary}.`);
  }
  const spare = names(tokenizer);
  const sources = symbols.map((symbol) =>
    /\d/.test(symbol) ? [spare.next().value] : tokenizer.encode(symbol[1].toUpperCase() + symbol.slice(2, -1))
  );
  const weights = new Map(model.weights);
  for (const name of tokenTables(shape)) {
    const table = new Float32Array(vocabulary * shape.width);
    table.set(weights.get(name)!.subarray(0, first * shape.width));
    sources.forEach((tokens, index) => {
      for (let column = 0; column < shape.width; column++) {
        const sum = tokens.reduce((sum, token) => sum + table[token * shape.width + column], 0);
        table[(first + index) * shape.width + column] = sum / tokens.length;
      }
    });
    weights.set(name, table);
  }
  const contents = Array.from({ length: vocabulary - first }, (_, index) => symbols[index] ?? `<unused${index}>`);
  const added = addedTokens(contents, first);
  return {
    ...model,
    shape: { ...shape, vocabulary },
    weights,
    tokenizer: { config, definition: { ...definition, added_tokens: [...definition.added_tokens, ...added] } },
  };
}

/** Only the symbols' embeddings learn. */
export function symbolRates({ shape, tokenizer }: Model): Float32Array {
  const rates = new Float32Array(shape.vocabulary);
  for (const { id, content } of tokenizer.definition.added_tokens) {
    rates[id] = Number(SPECIAL_SYMBOLS.includes(content));
  }
  return rates;
}

/** Up to `most` tokens from the start of a text file, in passages of which every token is learned. */
export async function passagesOf(file: string, model: Model, most: number): Promise<Example[]> {
  const text = await readText(createReadStream(file, { end: most * MOST_BYTES_A_TOKEN })).catch((cause) => {
    throw new UsageError(`Cannot read the text ${file}: ${messageOf(cause)}`, { cause });
  });
  const tokens = Uint16Array.from(createTokenizer(model.tokenizer).encode(text)).subarray(0, Math.max(2, most));
  if (tokens.length < 2) throw new UsageError(`${file} holds no text to learn from.`);
  const length = Math.min(PASSAGE_TOKENS, model.shape.context);
  return Array.from({ length: Math.ceil((tokens.length - 1) / length) }, (_, index) => {
    const passage = tokens.subarray(index * length, (index + 1) * length);
    return { tokens: passage, learned: new Uint8Array(passage.length).fill(1) };
  });
}
