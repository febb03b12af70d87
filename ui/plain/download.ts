import { existsSync } from "node:fs";
import { UsageError } from "../../runtime/faults.ts";
import { EMBEDDED } from "../../runtime/models/local/mod.ts";
import { ModelFileError } from "../../runtime/network/errors.ts";
import { userPath } from "../options.ts";
import { safeLine } from "../safe_text.ts";
import { bar, ProgressLines } from "./progress.ts";

/** The folder of `embedded`, of a path, or of a model on the Hugging Face hub, which is fetched with a progress bar. */
export async function modelFolder(name: string): Promise<string> {
  if (name === "embedded") return EMBEDDED;
  const { fetchModel } = await import("../../runtime/network/hub.ts");
  using progress = new ProgressLines();
  try {
    return await fetchModel(existsSync(userPath(name)) ? userPath(name) : name, {
      onProgress: ({ file, bytes, total }) => progress.show(() => [`${safeLine(file)} ${bar(bytes / total)}`]),
    });
  } catch (cause) {
    throw cause instanceof ModelFileError ? new UsageError(cause.message, { cause }) : cause;
  }
}
