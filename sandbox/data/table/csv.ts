// @ts-types="@types/papaparse"
import Papa from "papaparse";
import type { Row } from "../query/collector.ts";
import { Report } from "../query/report.ts";
import { countLineEnds, eachLine, type TextFile } from "../text.ts";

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
  const { rest, nextLine } = splitSimpleRows(block, delimiter, firstLine, visit);
  return rest ? parseQuotedRows(rest, delimiter, nextLine, visit) : { rest, nextLine };
}

function parseQuotedRows(block: string, delimiter: string, firstLine: number, visit: RowVisitor): Parsed {
  // People who put a space after each delimiter put one before a quote too.
  const spaced = `${delimiter} "`;
  const text = block.includes(spaced) ? closeUpQuotes(block, delimiter) : block;
  const { data, errors, meta }: Papa.ParseResult<string[]> = new Papa.Parser({ delimiter, newline: "\n" })
    .parse(text, 0, true);
  const badRow = errors.find((error) => error.code === "InvalidQuotes")?.row;
  const spansLines = countLineEnds(text) !== data.length;
  let line = firstLine;
  for (let index = 0; index < data.length && index !== badRow; index++) {
    visit(data[index], line);
    line += spansLines ? 1 + countLineEnds(data[index].join("")) : 1;
  }
  return { rest: text.slice(meta.cursor), nextLine: line, badQuote: badRow === undefined ? undefined : line };
}

/**
 * Cutting cells into one array takes a third of the parser's time. It stops at the first row where a quote does more
 * than enclose a cell on one line, and leaves the rest to the parser.
 */
function splitSimpleRows(block: string, delimiter: string, firstLine: number, visit: RowVisitor): Parsed {
  const row: string[] = [];
  let line = firstLine;
  let cut = block.indexOf(delimiter);
  let quote = block.indexOf('"');
  for (let start = 0, end; (end = block.indexOf("\n", start)) >= 0; start = end + 1) {
    let width = 0;
    for (let at = start, stop; at <= end; at = stop + 1) {
      if (cut >= 0 && cut < at) cut = block.indexOf(delimiter, at);
      stop = cut >= 0 && cut < end ? cut : end;
      if (quote < 0 || quote > stop) {
        row[width++] = block.slice(at, stop);
        continue;
      }
      stop = block.indexOf('"', quote + 1) + 1;
      const isEnclosed = quote === at && stop > 0 && (stop === end || (stop < end && block[stop] === delimiter));
      if (!isEnclosed) return { rest: block.slice(start), nextLine: line };
      row[width++] = block.slice(at + 1, stop - 1);
      quote = block.indexOf('"', stop);
    }
    if (row.length !== width) row.length = width;
    visit(row, line++);
  }
  return { rest: "", nextLine: line };
}

function closeUpQuotes(block: string, delimiter: string): string {
  return block.replace(new RegExp(`(^|[${delimiter}]) *("[^"]*(?:""[^"]*)*")`, "gm"), "$1$2");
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
