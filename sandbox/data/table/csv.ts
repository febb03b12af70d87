// @ts-types="@types/papaparse"
import Papa from "papaparse";
import type { Row } from "../query/collector.ts";
import { Report } from "../query/report.ts";
import { eachLine, type TextFile } from "../text.ts";

/** Delimiters that no CSV has: cells set apart by any spaces, and by two or more. */
export const SPACES = " ";
export const ALIGNED = "  ";
const OPEN_QUOTE_LIMIT = 1_000_000;

/** The row is only lent: its array may be used again for the next. */
export type RowVisitor = (row: Row, line: number) => void;

interface Parsed {
  /** The text of a last row whose quotes are still open. */
  readonly rest: string;
  readonly nextLine: number;
  /** The line of the first quote that closes in the middle of a cell. */
  readonly badQuote?: number;
}

/** Visits the rows of a block of whole lines. */
export function parseBlock(block: string, delimiter: string, firstLine: number, visit: RowVisitor): Parsed {
  if (delimiter === SPACES || delimiter === ALIGNED) {
    const gap = delimiter === SPACES ? /\s+/ : /\s{2,}|\t/;
    return { rest: "", nextLine: eachLine(block, firstLine, (text, line) => visit(text.trim().split(gap), line)) };
  }
  // People who put a space after each delimiter put one before a quote too.
  const spaced = `${delimiter} "`;
  const text = block.includes(spaced) ? closeUpQuotes(block, delimiter) : block;
  const { data, errors, meta }: Papa.ParseResult<string[]> = new Papa.Parser({ delimiter, newline: "\n" })
    .parse(text, 0, true);
  const badRow = errors.find((error) => error.code === "InvalidQuotes")?.row;
  const spansLines = text.includes('"') && countLines(text) !== data.length;
  let line = firstLine;
  for (let index = 0; index < data.length && index !== badRow; index++) {
    visit(data[index], line);
    line += spansLines ? 1 + countLines(data[index].join("")) : 1;
  }
  return { rest: text.slice(meta.cursor), nextLine: line, badQuote: badRow === undefined ? undefined : line };
}

function closeUpQuotes(block: string, delimiter: string): string {
  return block.replace(new RegExp(`(^|[${delimiter}]) *("[^"]*(?:""[^"]*)*")`, "gm"), "$1$2");
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Visits every row from `start`, the offset and number of a line in the file's head. */
export async function eachRow(
  file: TextFile,
  delimiter: string,
  start: { readonly offset: number; readonly line: number },
  visit: RowVisitor,
): Promise<void> {
  const report = new Report(file.path);
  let { offset: skip, line } = start;
  let pending = "";
  for await (const block of file.blocks()) {
    const { rest, nextLine, badQuote } = parseBlock(pending + block.slice(skip), delimiter, line, visit);
    if (badQuote) throw report.ambiguous(badQuote, "a quoted cell does not end where its closing quote is");
    skip = Math.max(0, skip - block.length);
    pending = rest;
    line = nextLine;
    if (pending.length > OPEN_QUOTE_LIMIT) break;
  }
  if (pending) throw report.ambiguous(line, "a quote is never closed");
}

export function toCsv(rows: readonly Row[]): string {
  return Papa.unparse(rows as string[][], { newline: "\n" });
}
