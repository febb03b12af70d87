import { join } from "node:path";
import * as v from "valibot";
import { ModelFileError, reasonOf } from "./errors.ts";

export const FILES = {
  manifest: "bough.json",
  config: "config.json",
  weights: "model.safetensors",
  tokenizer: "tokenizer.json",
  tokenizerConfig: "tokenizer_config.json",
} as const;

/** Reads and parses one file of a model's folder. Any failure becomes one line that names the file. */
export async function readModelFile<T>(
  folder: string,
  name: string,
  parse: (bytes: Uint8Array<ArrayBuffer>) => T | Promise<T>,
): Promise<T> {
  const path = join(folder, name);
  try {
    return await parse(await Deno.readFile(path));
  } catch (cause) {
    const reason = cause instanceof Deno.errors.NotFound ? "there is no such file" : reasonOf(cause);
    throw new ModelFileError(`Cannot load ${path}: ${reason}`, { cause });
  }
}

export function parseJson<Schema extends v.GenericSchema>(schema: Schema, bytes: Uint8Array): v.InferOutput<Schema> {
  const result = v.safeParse(schema, JSON.parse(new TextDecoder().decode(bytes)), { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Error(issue.path ? `${issue.message} (at ${v.getDotPath(issue)})` : issue.message);
}

/** Replaces a file in one move, so that an interrupted save leaves the old one whole. */
export async function writeModelFile(folder: string, name: string, content: Uint8Array | string): Promise<void> {
  const path = join(folder, name);
  await Deno.mkdir(folder, { recursive: true });
  await Deno.writeFile(`${path}.part`, typeof content === "string" ? new TextEncoder().encode(content) : content);
  await Deno.rename(`${path}.part`, path);
}

/** The `format` field of a stored file, where this Bough writes `current`. */
export function formatVersion(current: number): v.GenericSchema<number> {
  return v.pipe(
    v.number(),
    v.maxValue(current, (issue) => `it has format ${issue.received}, and this Bough reads ${current}; update Bough`),
  );
}
