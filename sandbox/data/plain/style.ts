import { parseAmount } from "../cells/amounts.ts";
import { MONTH, parseDate } from "../cells/dates.ts";
import { quoted } from "../names.ts";
import type { Report } from "../query/report.ts";
import { isCsvName, type TextFile } from "../text.ts";
import { NUMBERED_NAME, readLine } from "./line.ts";

/** How a file that is not a table is written, judged by its start. */
export interface Style {
  /** Whether `10,20` is two numbers. */
  readonly commasSeparate: boolean;
  /** The first lines, which say what the numbers are. Digits in them are not amounts. */
  readonly titles: readonly string[];
  readonly sample: readonly string[];
}

const LINES_LOOKED_AT = 200;
const CHARACTERS_LOOKED_AT = 20_000;
// Narrower than a date's year, since `rent 1950` is no title.
const YEAR = "20(?:0[1-9]|[1-3]\\d)";
const HEADING = new RegExp(String.raw`^\s*#+ |:\s*$|\b(?:budget|report|expenses|export(?:ed)?)\b.*\b${YEAR}\b`, "i");
const HAS_YEAR = new RegExp(String.raw`\b${YEAR}\b(?![.,]\d)`);
const HAS_MONTH = new RegExp(String.raw`\b${MONTH}(?!\p{L})`, "iu");

export function styleOf({ head }: TextFile): Style {
  const sample = head.slice(0, CHARACTERS_LOOKED_AT).split("\n", LINES_LOOKED_AT);
  const titleCount = countTitles(sample);
  const commasSeparate = head.includes(",") && sample.slice(titleCount).some(showsSeparatingComma);
  return { commasSeparate, titles: sample.slice(0, titleCount), sample };
}

/** `rent,950`, `2024-03-01,950`, `1,2,3` and `1.5,2.5` cannot be one number. */
function showsSeparatingComma(line: string): boolean {
  const runs = line.replace(/"[^"]*"/g, "x").split(/[\s;|]+/).filter((run) => /.,[-\d]/.test(run));
  return runs.some((run) => {
    const number = run.replace(/^\p{L}+[:=]|^\d\d?:\d\d:\d\d,\d{3}$|[.,]$/gu, "");
    return number !== "" && (!parseAmount(number) || /,\d\d,/.test(number) && !/₹/.test(number));
  });
}

function countTitles(sample: readonly string[]): number {
  const hasNumbers = (text: string): boolean => readLine(text, false).numbers.length > 0 || /\d,[-\d]|,\d/.test(text);
  const first = sample.findIndex(hasNumbers);
  if (first < 0) return 0;
  const text = sample[first];
  const { label, numbers, date = "" } = readLine(text, false);
  if (!/\p{L}/u.test(text) || label === "") return first;
  const below = sample.slice(first + 1).filter(hasNumbers);
  const isSetApart = sample[first + 1]?.trim() === "" && sample[first + 3]?.trim() !== "";
  const isOverBareNumbers = below.every((line) => !/\p{L}/u.test(line));
  const namesItsMonth = HAS_MONTH.test(text) && !below.some((line) => HAS_MONTH.test(line));
  // `4 March 2024 dentist 45` is an entry like any other.
  const isEntry = parseDate(date)?.day !== undefined && numbers.length === 1 && !HAS_YEAR.test(numbers[0]) &&
    text.trimEnd().endsWith(numbers[0]) && !NUMBERED_NAME.test(text);
  const standsOut = HAS_YEAR.test(text) && !isEntry
    ? isOverBareNumbers || isSetApart || namesItsMonth
    : (isOverBareNumbers || isSetApart) && NUMBERED_NAME.test(text) &&
      readLine(`${text} 0`, false).numbers.length === 1;
  if (below.length === 0 || !(HEADING.test(text) || standsOut)) return first;
  return sample.findIndex((line, index) => index > first && hasNumbers(line));
}

/** Refuses, or notes, commas and spaces that could be inside one number or between two. */
export function checkSeparators({ commasSeparate, titles, sample }: Style, report: Report): void {
  const lines = sample.map((text, index) => ({ text: text.trim(), line: index + 1 })).slice(titles.length)
    .filter(({ text }) => /\d/.test(text));
  const spaced = lines.find(({ text }) => /(?<![\d.,:/-])[1-9]\d{0,2} (?:0\d\d(?!\d)|\d{3},\d\d?(?![\d,]))/.test(text));
  if (spaced && readLine(spaced.text, commasSeparate).numbers.length > 1) {
    throw report.ambiguous(spaced.line, `a space in ${quoted(spaced.text)} could be a thousands mark: remove it`);
  }
  const bare = lines.filter(({ text }) => /^-?\d+(?:,\d+)+$/.test(text));
  if (commasSeparate || bare.length === 0) return;
  const areAllAlike = (pattern: RegExp): boolean => lines.every(({ text }) => pattern.test(text));
  const { text, line } = bare[0];
  const isPairs = areAllAlike(/^-?\d+,(?:0|[1-9]\d*)$/) && !areAllAlike(/^-?\d{1,3},\d{3}$/);
  if (areAllAlike(/^[1-9]\d\d(?:,[1-9]\d\d){2,}$/) || (isPairs && isCsvName(report.path))) {
    const fix = "put a space after commas between numbers, or write decimals with a point";
    throw report.ambiguous(line, `${quoted(text)} could be one number or several: ${fix}`);
  }
  if (isPairs) report.note("commas", line, `the comma in ${quoted(text)} was read as a decimal mark`);
  else if (areAllAlike(/^\d+(?:,[1-9]\d\d){2,}$/)) {
    report.note("commas", line, `${quoted(text)} was read as one number`);
  }
}
