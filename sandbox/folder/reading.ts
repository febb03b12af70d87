import { type ByteSource, countLineEnds, decodeText } from "../data/mod.ts";
import { SandboxError } from "../fault.ts";
import type { Excerpt, LineRange } from "../types.ts";

export async function excerpt(file: ByteSource, options: LineRange & { readonly limit: number }): Promise<Excerpt> {
  const { last, to = Infinity, limit } = options;
  const from = last === undefined ? options.from ?? 1 : Math.max(1, await countLines(file) - last + 1);
  let text = "";
  let line = 1;
  for await (const chunk of decodeText(file)) {
    let position = 0;
    /** Moves to the start of a line, or to the chunk's end if the line starts later. */
    const seek = (target: number): number => {
      while (line < target && position < chunk.length) {
        const end = target === Infinity ? -1 : chunk.indexOf("\n", position);
        position = end < 0 ? chunk.length : end + 1;
        if (end >= 0) line++;
      }
      return position;
    };
    text += chunk.slice(seek(from), seek(to + 1));
    if (text.length > limit) return { text: text.slice(0, limit).replace(/[\ud800-\udbff]$/, ""), whole: false };
    if (line > to) break;
  }
  if (text === "" && from > 1) {
    const lines = await countLines(file);
    throw new SandboxError("InvalidArgumentsError", `${file.path} has no line ${from}: it ends at line ${lines}`);
  }
  return { text, whole: true };
}

async function countLines(file: ByteSource): Promise<number> {
  let ends = 0;
  let unfinished = false;
  for await (const chunk of decodeText(file)) {
    ends += countLineEnds(chunk);
    if (chunk !== "") unfinished = !chunk.endsWith("\n");
  }
  return ends + Number(unfinished);
}
