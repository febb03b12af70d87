import * as v from "valibot";
import { FILES, parseJson, readModelFile } from "./files.ts";

export type Merge = readonly [string, string];

// The vocabulary and the merges are large, and are read at every launch: their entries are left to the library.
const Definition = v.looseObject({
  added_tokens: v.array(v.looseObject({ id: v.number(), content: v.string() })),
  model: v.looseObject({
    type: v.literal("BPE", "only BPE tokenizers are supported"),
    vocab: v.custom<Record<string, number>>((vocab) => typeof vocab === "object" && vocab !== null),
    merges: v.custom<(string | Merge)[]>(Array.isArray),
  }),
});

/** The contents of tokenizer.json and tokenizer_config.json. */
export interface TokenizerFiles {
  readonly definition: v.InferOutput<typeof Definition>;
  readonly config: Readonly<Record<string, unknown>>;
}

export async function readTokenizerFiles(folder: string): Promise<TokenizerFiles> {
  return {
    definition: await readModelFile(folder, FILES.tokenizer, (file) => parseJson(Definition, file)),
    config: await readModelFile(folder, FILES.tokenizerConfig, (file) => parseJson(v.looseObject({}), file)),
  };
}

/** A tokenizer file may spell a merge as a pair, or as one text with a space. */
export function mergesOf({ definition }: TokenizerFiles): Merge[] {
  return definition.model.merges.map((merge) =>
    typeof merge === "string" ? merge.split(" ") as [string, string] : merge
  );
}
