import * as v from "valibot";
import { FILES, formatVersion, parseJson, readModelFile, writeModelFile } from "./files.ts";
import { decodeSafetensors, encodeSafetensors, floatsOf, store, type StoredTensor } from "./safetensors.ts";
import { Config, configOf, type Shape, weightDims } from "./shape.ts";
import { readTokenizerFiles, type TokenizerFiles } from "./tokenizer_files.ts";

const FORMAT = 1;
const Manifest = v.looseObject({ format: formatVersion(FORMAT) });

export type Metadata = Readonly<Record<string, unknown>>;

/** A whole model in memory. */
export interface Model {
  readonly shape: Shape;
  readonly weights: ReadonlyMap<string, Float32Array>;
  readonly tokenizer: TokenizerFiles;
  readonly metadata: Metadata;
}

/** A model's weights as they lie in its file. */
export interface StoredWeights {
  readonly shape: Shape;
  readonly tensors: ReadonlyMap<string, StoredTensor>;
}

/** What bough.json holds. A model that Bough did not train has no such file, and so no metadata. */
export async function readMetadata(folder: string): Promise<Metadata> {
  try {
    const { format: _, ...metadata } = await readModelFile(folder, FILES.manifest, (file) => parseJson(Manifest, file));
    return metadata;
  } catch (error) {
    if ((error as Error).cause instanceof Deno.errors.NotFound) return {};
    throw error;
  }
}

export async function readShape(folder: string): Promise<Shape> {
  // A later format may differ in any way, so it is refused before anything else is read.
  await readMetadata(folder);
  return await readModelFile(folder, FILES.config, (file) => parseJson(Config, file));
}

export async function readWeights(folder: string): Promise<StoredWeights> {
  const shape = await readShape(folder);
  return await readModelFile(folder, FILES.weights, async (file) => {
    const stored = (await decodeSafetensors(file)).tensors;
    const tensors = new Map<string, StoredTensor>();
    for (const [name, dims] of weightDims(shape)) {
      const tensor = stored.get(name);
      if (!tensor) throw new Error(`it lacks ${name}`);
      if (tensor.dims.join() !== dims.join()) {
        throw new Error(`${name} is [${tensor.dims}], but ${FILES.config} calls for [${dims}]`);
      }
      tensors.set(name, tensor);
    }
    return { shape, tensors };
  });
}

export async function readModel(folder: string): Promise<Model> {
  const { shape, tensors } = await readWeights(folder);
  return {
    shape,
    weights: new Map(tensors.entries().map(([name, tensor]) => [name, floatsOf(tensor)])),
    tokenizer: await readTokenizerFiles(folder),
    metadata: await readMetadata(folder),
  };
}

/** Saves a model in the Hugging Face layout, with 16-bit weights. */
export async function writeModel(folder: string, { shape, weights, tokenizer, metadata }: Model): Promise<void> {
  const tensors = new Map(
    weightDims(shape).entries().map(([name, dims]) => [name, store(weights.get(name)!, dims, "F16")]),
  );
  const readable = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  // transformers refuses a file that does not claim a framework's layout.
  await writeModelFile(folder, FILES.weights, await encodeSafetensors({ tensors, metadata: { format: "pt" } }));
  await writeModelFile(folder, FILES.config, readable(configOf(shape)));
  await writeModelFile(folder, FILES.tokenizer, JSON.stringify(tokenizer.definition));
  await writeModelFile(folder, FILES.tokenizerConfig, readable(tokenizer.config));
  await writeModelFile(folder, FILES.manifest, readable({ ...metadata, format: FORMAT }));
}
