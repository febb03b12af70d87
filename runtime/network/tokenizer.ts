import { Tokenizer as Library } from "@huggingface/tokenizers";
import { ModelFileError, reasonOf } from "./errors.ts";
import { readTokenizerFiles, type TokenizerFiles } from "./tokenizer_files.ts";

export interface Tokenizer {
  /** Adds no token of its own, and never yields a symbol: text that looks like one stays text. */
  encode(text: string): number[];
  decode(ids: Iterable<number>): string;
  /** The id of an added token. */
  symbol(name: string): number | undefined;
  readonly size: number;
}

export async function loadTokenizer(folder: string): Promise<Tokenizer> {
  const files = await readTokenizerFiles(folder);
  try {
    return createTokenizer(files);
  } catch (cause) {
    throw new ModelFileError(`Cannot load the tokenizer in ${folder}: ${reasonOf(cause)}`, { cause });
  }
}

export function createTokenizer({ definition, config }: TokenizerFiles): Tokenizer {
  // The library is not told of the added tokens, so it cannot find them in a text.
  const library = new Library({ ...definition, added_tokens: [] }, config);
  const symbols = new Map(definition.added_tokens.map(({ content, id }) => [content, id]));
  const names = new Map(definition.added_tokens.map(({ content, id }) => [id, content]));
  const words = (ids: number[]): string =>
    ids.length === 0 ? "" : library.decode(ids, { clean_up_tokenization_spaces: false });
  return {
    size: names.keys().reduce((size, id) => Math.max(size, id + 1), Object.keys(definition.model.vocab).length),
    symbol: (name) => symbols.get(name),
    // Some pretrained vocabularies lack a few control bytes. Those are left out, as the model's makers left them out.
    encode: (text) => library.encode(text, { add_special_tokens: false }).ids.filter(Number.isInteger),
    decode(ids): string {
      let text = "";
      const pending: number[] = [];
      for (const id of ids) {
        if (names.has(id)) text += words(pending.splice(0)) + names.get(id);
        else pending.push(id);
      }
      return text + words(pending);
    },
  };
}
