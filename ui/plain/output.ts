import { writeFileSync } from "node:fs";
import { safeLine } from "../safe_text.ts";

const STDOUT = 1;
const STDERR = 2;

/** Synchronous, so that nothing is lost at exit and a slow reader holds the writer back. */
function write(descriptor: number, text: string): void {
  try {
    writeFileSync(descriptor, text);
  } catch (error) {
    // A reader that has gone, such as `head` or a closed terminal, must not stop a task halfway through its changes.
    if (!["EPIPE", "EIO"].includes((error as { code: string }).code)) throw error;
  }
}

/** Writes to standard output as it is: pass anything from a user, a file or a model through `safe_text.ts` first. */
export function print(text = ""): void {
  write(STDOUT, `${text}\n`);
}

/** The same on standard error. */
export function printError(text: string, ending = "\n"): void {
  write(STDERR, text + ending);
}

/** One safe line on standard error. */
export function warn(message: string): void {
  printError(`bough: ${safeLine(message, 2000)}`);
}

/** Lines up rows of cells; the last column is not padded. */
export function columns(rows: readonly (readonly string[])[], indent = ""): string {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index].length))) ?? [];
  return rows.map((row) => (indent + row.map((cell, index) => cell.padEnd(widths[index])).join("  ")).trimEnd())
    .join("\n");
}
