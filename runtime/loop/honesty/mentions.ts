import { numberWords } from "../../number_words.ts";

/** A number as it is written, and its unsigned value in one spelling: "1,234.50" is "1234.5". */
export interface Mention {
  readonly text: string;
  readonly key: string;
}

/** A name with an extension, such as `q1/2024.csv`. It is matched only from its start, so the time is linear. */
const FILE_NAME = /(?<![\p{L}\p{N}_./*-])[\p{L}\p{N}_./*-]*[\p{L}\p{N}_*-]\.\p{L}[\p{L}\p{N}]{0,7}(?![\p{L}\p{N}])/gu;
const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d{1,3}(?!\d))?|(?<![\w.])\.\d+`;
const FIGURE = new RegExp(String.raw`(?<![\p{L}\p{N}_])(?:${NUMBER})`, "gu");
const ANY_NUMBER = new RegExp(NUMBER, "g");
const EUROPEAN_NUMBER = /(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![\d])/g;
const PERCENTAGE = new RegExp(String.raw`(?<![\d.,])(${NUMBER})\s?(?:%|per ?cent)`, "gi");
const LIST_MARKER = /^[ \t]*\d{1,3}[.)] (?=\S)/gm;

const MULTIPLES: Readonly<Record<string, readonly string[]>> = {
  half: ["2", "0.5"],
  halve: ["2", "0.5"],
  twice: ["2"],
  double: ["2"],
  thrice: ["3"],
  triple: ["3"],
  third: ["3"],
  quarter: ["4", "0.25"],
};
const MULTIPLE = new RegExp(String.raw`\b(${Object.keys(MULTIPLES).join("|")})[sd]?\b`, "gi");

export function fileNamesIn(text: string): string[] {
  return text.includes(".") ? text.match(FILE_NAME) ?? [] : [];
}

/** The figures that a text states. Digits in a name, and the numbers of a numbered list, are none. */
export function figuresIn(text: string): Mention[] {
  if (!/\d/.test(text)) return [];
  const prose = text.replace(FILE_NAME, " ").replace(LIST_MARKER, "");
  return (prose.match(FIGURE) ?? []).map((figure) => ({ text: figure, key: numberKey(figure) }));
}

/** Every number that a reader could take from a text, however its commas and points are meant. */
export function readingsOf(text: string): string[] {
  const numbers = text.match(ANY_NUMBER) ?? [];
  if (numbers.length === 0) return [];
  const european = (text.match(EUROPEAN_NUMBER) ?? []).map((number) => number.replaceAll(".", "").replace(",", "."));
  const parts = numbers.flatMap((number) => number.includes(",") ? number.split(",") : []);
  return [...numbers, ...european, ...parts].map(numberKey);
}

/** The numbers that a task gives without writing them: "a dozen" is 12, "half" 2 and 0.5, "15%" also 0.15. */
export function impliedNumbers(task: string): string[] {
  return [
    ...numberWords(task).map(({ digits }) => numberKey(digits)),
    ...task.matchAll(MULTIPLE).flatMap(([, word]) => MULTIPLES[word.toLowerCase()]),
    ...task.matchAll(PERCENTAGE).map(([, number]) => asFraction(numberKey(number))),
  ];
}

/** "15" gives "0.15". */
export function asFraction(percentage: string): string {
  return String(Number(`${percentage}e-2`));
}

export function numberKey(number: string): string {
  const bare = number.replace(/[,+-]/g, (sign, at) => sign === "," || at === 0 ? "" : sign);
  if (bare.includes("e")) return String(Number(bare));
  const [whole, decimals = ""] = bare.split(".");
  const fraction = decimals.slice(0, decimals.search(/[1-9]0*$/) + 1);
  return (whole.replace(/^0+/, "") || "0") + (fraction && `.${fraction}`);
}

/** Whether the text has this path as a name of its own, not as part of a longer one. */
export function namesPath(text: string, path: string): boolean {
  if (!/[\p{L}\p{N}*]/u.test(path)) return false;
  const name = RegExp.escape(path);
  return new RegExp(String.raw`(?<![\w./-])(?:\./)?${name}(?![\w-]|[./]\w)`, "i").test(text);
}
