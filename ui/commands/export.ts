import { UsageError } from "../../runtime/faults.ts";
import { ModelFileError } from "../../runtime/network/errors.ts";
import { ExportError, exportModel } from "../../training/network/mod.ts";
import { giveUp } from "../grants.ts";
import { type Args, type Options, wordsUpTo } from "../options.ts";
import { modelFolder } from "../plain/download.ts";
import { print } from "../plain/output.ts";
import { safeLine } from "../safe_text.ts";

export const usage = `export --out DIR [flags]

Writes a model as standard ONNX, in the Hugging Face layout, and as GGUF, with its tokenizer and config.`;

export const examples = ["bough export --out exported", "bough export --model my-model --int8 --out exported"];

export const options = {
  out: { value: "DIR", kind: "path", help: "A new or empty folder" },
  model: { value: "MODEL", help: "embedded (the default), a model's folder, or a name on the Hugging Face hub" },
  int8: { help: "Use 8-bit weights in the ONNX and GGUF files" },
} as const satisfies Options;

export async function main({ flags: { out, model = "embedded", int8 }, words }: Args<typeof options>): Promise<number> {
  wordsUpTo(0, words);
  if (out === undefined) throw new UsageError("Say where the model goes with --out DIR.");
  const folder = await modelFolder(model);
  giveUp(["net", "run"]);
  try {
    print(`Wrote ${(await exportModel(folder, out, { int8 })).join(", ")} to ${safeLine(out)}`);
    return 0;
  } catch (cause) {
    throw cause instanceof ExportError || cause instanceof ModelFileError
      ? new UsageError(cause.message, { cause })
      : cause;
  }
}
