import { isPlaceholder, parseAmount } from "../cells/amounts.ts";
import { parseDate } from "../cells/dates.ts";
import type { Row } from "../query/collector.ts";
import { isCsvName, type TextFile } from "../text.ts";
import { ALIGNED, parseBlock, SPACES } from "./csv.ts";

export interface Layout {
  readonly delimiter: string;
  /** Blank names, if the table has no header. */
  readonly header: Row;
  /** Where the table starts. */
  readonly offset: number;
  readonly line: number;
  readonly hasHeader: boolean;
  /** The first line above the header that has an amount in a cell of its own. */
  readonly amountAbove?: number;
}

interface Line {
  readonly cells: Row;
  readonly number: number;
  readonly filled: number;
}

interface Guess {
  readonly delimiter: string;
  readonly header: Line;
  /** The share of the rows below the header that are as wide as it. */
  readonly fit: number;
}

// Commas come late, since they also stand in numbers and in prose.
const DELIMITERS = ["\t", ";", "|", ","];
const LINES_LOOKED_AT = 100;
const CHARACTERS_LOOKED_AT = 500_000;
const LONGEST_NAME = 200;

/** Finds the delimiter and the header, below any title. Undefined if the file is not a table. */
export function findLayout({ path, head }: TextFile): Layout | undefined {
  const lines = head.slice(0, CHARACTERS_LOOKED_AT).split("\n", LINES_LOOKED_AT);
  const text = `${lines.join("\n")}\n`;
  if (!/\p{L}/u.test(text)) return undefined;
  const isCsv = isCsvName(path);
  const guesses = DELIMITERS.flatMap((delimiter) => text.includes(delimiter) && guess(text, delimiter, isCsv) || []);
  const best = guesses.sort((a, b) => b.fit - a.fit || a.header.number - b.header.number)[0] ??
    (isCsv ? oneColumn(text) : undefined) ?? spacedOut(text);
  if (!best) return isCsv ? datedRows(text) : undefined;
  const { delimiter, header } = best;
  const offset = lines.slice(0, header.number - 1).reduce((length, line) => length + line.length + 1, 0);
  const above = filledLines(text.slice(0, offset), delimiter);
  const amountAbove = above.find(({ cells }) => cells.slice(1).some((cell) => parseAmount(cell)))?.number;
  return { delimiter, header: header.cells, offset, line: header.number, hasHeader: true, amountAbove };
}

export function isBlank(cell: string | undefined): boolean {
  return cell === undefined || cell.trim() === "";
}

/** A line of dashes under a header or above a total, or a Markdown fence. */
export function isRule(cells: Row): boolean {
  return /^[\s:+]*[-=_]{2}[-=_\s:+]*$|^```\w*\s*$/.test(cells.join(" "));
}

function filledLines(text: string, delimiter: string): Line[] {
  const lines: Line[] = [];
  const visit = (cells: Row, number: number): void => {
    const filled = cells.filter((cell) => !isBlank(cell)).length;
    if (filled > 0 && !isRule(cells)) lines.push({ cells: [...cells], number, filled });
  };
  // A stray quote, in a title say, must not hide the lines after it.
  for (let rest = text, line = 1; rest;) {
    const parsed = parseBlock(rest, delimiter, line, visit);
    rest = rest.split("\n").slice(parsed.nextLine - line + 1).join("\n");
    line = parsed.nextLine + 1;
  }
  return lines;
}

function guess(text: string, delimiter: string, isCsv: boolean): Guess | undefined {
  const lines = filledLines(text, delimiter);
  const wide = lines.filter(({ filled }) => filled > 1);
  // Lines such as `Balance:,£950` must not outvote a small table.
  const unlabelled = wide.filter(({ cells }) => !cells[0].trimEnd().endsWith(":"));
  const usuallyFilled = commonest((unlabelled.length ? unlabelled : wide).map(({ filled }) => filled));
  const start = afterPreamble(wide, usuallyFilled);
  for (const [index, header] of wide.entries()) {
    if (index < start) continue;
    const before = wide[index - 1];
    // Data right above a line shows that the line is data too.
    const isBelowRow = before?.number === header.number - 1 && before.filled >= Math.max(header.filled, usuallyFilled);
    if (isBelowRow && hasFigure(before.cells)) return;
    if (!isHeader(header.cells) || header.filled < usuallyFilled - (isBlank(header.cells[0]) ? 1 : 0)) continue;
    const rows = lines.filter(({ number }) => number > header.number);
    const width = header.cells.findLastIndex((cell) => !isBlank(cell)) + 1;
    const fitting = rows.filter(({ cells }) =>
      cells.length >= width && cells.slice(header.cells.length).every(isBlank)
    );
    const fit = rows.length ? fitting.length / rows.length : 0;
    // "Costs, March" over "rent 12,50" is a title over a decimal comma.
    if (delimiter === "," && isSpaced(header) && fitting.some((row) => splitsNumber(row)) && !fitting.some(isSpaced)) {
      if (!isCsv || width === 2) continue;
    }
    const hasData = fitting.some(({ cells }) => hasFigure(cells));
    const isTable = isCsv
      ? index === 0 || fit >= 0.5
      : hasData
      ? fit > 0.6
      : fit === 1 && rows.length > 1 && !isSpaced(header) && index === 0;
    const isOutvoted = wide[index + 1] && isHeader(wide[index + 1].cells) && fit < 0.5;
    if (isTable && !isOutvoted) return { delimiter, header, fit };
  }
  return undefined;
}

/** Lines such as `Account,Savings` can stand above a header, with a blank line between. */
function afterPreamble(lines: readonly Line[], usuallyFilled: number): number {
  const firstAmount = lines.findIndex(({ cells }) => cells.some((cell) => parseAmount(cell)));
  return lines.slice(0, Math.max(0, firstAmount)).findLastIndex(({ cells, number, filled }, index) =>
    index > 0 && lines[index - 1].number < number - 1 && filled >= usuallyFilled && isHeader(cells) &&
    !hasFigure(cells) && !cells.some(isPlaceholder)
  );
}

/** Some banks write no header. As plain numbers, the digits of a shop or a card would be added to the amounts. */
function datedRows(text: string): Layout | undefined {
  const isDay = (cell: string): boolean => !parseAmount(cell) && parseDate(cell)?.day !== undefined;
  const isWords = (cell: string): boolean => /\p{L}/u.test(cell) && !hasFigure([cell]);
  for (const delimiter of DELIMITERS) {
    const rows = filledLines(text, delimiter).map(({ cells }) => cells);
    const width = rows[0]?.length ?? 0;
    const fits = (row: Row): boolean => row.length === width && row.some(isDay) && row.some(isWords);
    if (width > 2 && fits(rows[0]) && rows.filter(fits).length > rows.length / 2) {
      return { delimiter, header: rows[0].map(() => ""), offset: 0, line: 1, hasHeader: false };
    }
  }
  return undefined;
}

/** A CSV file of one column: its header is the last line of words above the numbers, or the first of a list of words. */
function oneColumn(text: string): Guess | undefined {
  const delimiter = "\t";
  const lines = filledLines(text, delimiter);
  const isCell = ({ cells }: Line, index: number): boolean =>
    hasFigure(cells) || (lines[index - 1]?.number === lines[index].number - 1 && isSpoiltNumber(cells[0]));
  const first = lines.findIndex(isCell);
  const header = lines[first < 0 ? 0 : first - 1];
  if (!header || lines.some(({ filled }) => filled > 1)) return undefined;
  const rows = lines.slice(Math.max(first, 1));
  const figures = rows.filter(({ cells }) => hasFigure(cells)).length;
  const fits = first < 0 ? !/\d/.test(text) : figures >= rows.length / 2;
  return fits ? { delimiter, header, fit: 1 } : undefined;
}

/** `n/a`, `#DIV/0!` or `about 12` under a header must not be taken for the header. */
function isSpoiltNumber(cell: string): boolean {
  return isPlaceholder(cell) || /^[$€£%]$|^#[A-Z]|^-?inf(?:inity)?$|(?:^|[\s~<>])(?!20\d\d\b)-?\d/.test(cell.trim());
}

/** Columns set apart by spaces. Two words over `rent 950` are as likely a title, so that takes three columns. */
function spacedOut(text: string): Guess | undefined {
  if (!/\d/.test(text)) return undefined;
  for (const delimiter of text.includes(ALIGNED) ? [ALIGNED, SPACES] : [SPACES]) {
    const lines = filledLines(text, delimiter);
    const first = lines.findIndex(({ cells }) => hasFigure(cells));
    const header = lines[first - 1];
    if (!header || !isHeader(header.cells) || header.filled < (delimiter === SPACES ? 3 : 2)) continue;
    const rows = lines.slice(first).filter(({ cells }) => !/^total/i.test(cells[0]));
    const isGrid = rows.length > 1 && rows.every(({ filled }) => filled === header.filled);
    const isNumbers = (column: number): boolean => rows.every(({ cells }) => parseAmount(cells[column]));
    if (isGrid && header.cells.some((_, column) => isNumbers(column))) return { delimiter, header, fit: 1 };
  }
  return undefined;
}

/** Names, of which some may be a run of years. */
function isHeader(cells: Row): boolean {
  if (cells.some((cell) => cell.length > LONGEST_NAME) || !cells.some((cell) => /\p{L}/u.test(cell))) return false;
  const numbers = cells.filter((cell) => parseAmount(cell)).map(Number);
  const isYear = (year: number, index: number): boolean =>
    year >= 1900 && year <= 2100 && (index === 0 || Math.abs(year - numbers[index - 1]) <= 10);
  return numbers.length !== 1 && numbers.every(isYear) && new Set(numbers).size === numbers.length &&
    parseDate(cells[0])?.day === undefined && !cells.every(endsInFigure);
}

/** `rent 950, food 300` is a line of labelled numbers. */
function endsInFigure(cell: string): boolean {
  return /[\s:=]\S*\d$/.test(cell.trim());
}

function hasFigure(cells: Row): boolean {
  return cells.some((cell) => /\p{Nd}/u.test(cell) && (parseAmount(cell) ?? parseDate(cell)) !== undefined);
}

function isSpaced({ cells }: Line): boolean {
  return cells.slice(1).every((cell) => cell.startsWith(" "));
}

function splitsNumber({ cells }: Line): boolean {
  return cells.some((cell, index) => /\d$/.test(cell) && /^\d/.test(cells[index + 1] ?? ""));
}

function commonest(numbers: readonly number[]): number {
  const groups = [...Map.groupBy(numbers, (number) => number)];
  return groups.sort(([a, withA], [b, withB]) => withB.length - withA.length || a - b)[0]?.[0] ?? 0;
}
