import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { writeModelFile } from "../../../runtime/network/files.ts";
import { readModel, writeModel } from "../../../runtime/network/folder.ts";
import { encodeGraph } from "../../../runtime/network/onnx.ts";
import { ggufOf } from "./gguf.ts";
import { standardGraph } from "./standard_graph.ts";

/** A protobuf message cannot be longer. */
const MAX_ONNX_BYTES = 2 ** 31;

/** An export was refused, and nothing was written. */
export class ExportError extends Error {
  override readonly name = "ExportError";
}

/**
 * Writes a model to a new or empty folder, in the Hugging Face layout, as ONNX and as GGUF, and gives the files' names.
 * `int8` applies to the last two.
 */
export async function exportModel(folder: string, out: string, { int8 = false } = {}): Promise<string[]> {
  if (existsSync(out) && (!(await Deno.stat(out)).isDirectory || (await readdir(out)).length > 0)) {
    throw new ExportError(`Cannot export to ${out}: it must be a new or an empty folder`);
  }
  const model = await readModel(folder);
  const graph = standardGraph(model, int8);
  if (graph.constants.values().reduce((sum, { data }) => sum + data.byteLength, 0) >= MAX_ONNX_BYTES) {
    throw new ExportError(`Cannot export ${folder}: an ONNX file holds at most 2 GB${int8 ? "" : "; try 8 bits"}`);
  }
  await writeModel(out, model);
  await writeModelFile(out, "model.onnx", encodeGraph(graph, { standalone: true }).model);
  const gguf = ggufOf(model, int8);
  if (gguf) await writeModelFile(out, "model.gguf", gguf);
  return (await readdir(out)).sort();
}
