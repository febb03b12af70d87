import { numberWords } from "../../../number_words.ts";
import { FUNCTIONS } from "../symbols.ts";
import type { Claims } from "./pieces.ts";

const DIGITS = String.raw`(?:\d{1,3}(?:,\d{3})+(?!,?\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+\b)?`;
const NUMBER = new RegExp(
  String
    .raw`(?:(?<![\p{L}\p{N}%)]|\b(?:head|tail) )([-−][$€£]?|negative )|(?<![\p{L}\p{N}.])|(?<=\bx))(?=\.?\d)(${DIGITS})`,
  "giu",
);
const DATE =
  /\b(?:(?:19|20)\d\d-(?:0[1-9]|1[0-2])(?:-\d\d)?|\d\d?([./])\d\d?\1(?:19|20)\d\d|\d\d?:\d\d(?::\d\d)?)(?!\d)/g;
const OPERAND = new RegExp(String.raw` *[-−]?[$€£]?(?:(?=\.?\d)${DIGITS}|(\p{L}\w*\b)?( *\()?)`, "iuy");
const OPERATOR = / *(?:\*\*|[-+*/^×÷−]|x(?!\p{L})|mod\b)/iuy;
const FORMULA_START = new RegExp(String.raw`(?<![\p{L}\p{N}.])[-−]?[$€£]?(?:\.?\d|\(|\p{L}\w*)`, "gu");
const LINE_RANGE = /\b(?:lines?|rows?) $/i;
const LIST_GAP = /^(?:[,;]? ?(?:and|&|plus) |[,;]?\s*)[$€£]?$/i;
export const SHORTEST_LIST = 4;
const DEEPEST_BRACKETS = 40;

interface Formula {
  readonly end: number;
  /** False for a lone number or name. */
  readonly computes: boolean;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function operandAt(text: string, at: number, names: readonly string[], depth: number): Formula | undefined {
  const [whole, name, opening] = matchAt(OPERAND, text, at)!;
  let end = at + whole.length;
  if (!opening) {
    if (name ? !names.includes(name) : !/\d$/.test(whole)) return undefined;
    return { end: text[end] === "%" ? end + 1 : end, computes: false };
  }
  if (depth > DEEPEST_BRACKETS || name && !FUNCTIONS.includes(name.toLowerCase())) return undefined;
  for (let computes = name !== undefined;; end++) {
    const inner = formulaAt(text, end, names, depth + 1);
    if (!inner) return undefined;
    computes ||= inner.computes;
    end = inner.end + matchAt(/ */y, text, inner.end)![0].length;
    if (text[end] === ")") return { end: text[end + 1] === "%" ? end + 2 : end + 1, computes };
    if (text[end] !== "," || !name) return undefined;
  }
}

/** The longest arithmetic in symbols that starts here. */
function formulaAt(text: string, at: number, names: readonly string[], depth: number): Formula | undefined {
  let formula = operandAt(text, at, names, depth);
  while (formula) {
    const operator = matchAt(OPERATOR, text, formula.end);
    const next = operator && operandAt(text, formula.end + operator[0].length, names, depth);
    if (!next) break;
    formula = { end: next.end, computes: true };
  }
  return formula;
}

export function claimFormulas(claims: Claims, inputs: readonly string[]): void {
  for (const { 0: text, index } of claims.rest.matchAll(DATE)) {
    claims.hide(index, index + text.length, { kind: "date", text });
  }
  for (const { index } of claims.rest.matchAll(FORMULA_START)) {
    const formula = formulaAt(claims.rest, index, inputs, 0);
    if (!formula?.computes) continue;
    const text = claims.task.slice(index, formula.end);
    if (/^\d+ ?- ?\d+$/.test(text) && LINE_RANGE.test(claims.task.slice(0, index))) continue;
    const named = new Set(text.match(/\p{L}\w*/gu));
    claims.hide(index, formula.end, { kind: "formula", text, inputs: inputs.filter((name) => named.has(name)) });
  }
}

export function claimNumbers(claims: Claims): void {
  for (const { start, end, digits } of numberWords(claims.rest)) {
    const negative = /\bnegative $/i.exec(claims.rest.slice(0, start))?.[0] ?? "";
    // "One" is as often a pronoun as a number, so the model sees the word too.
    const how = /^one$/i.test(claims.task.slice(start, end)) ? "mark" : "hide";
    claims[how](start - negative.length, end, { kind: "number", text: (negative && "-") + digits });
  }
  const runs: { start: number; end: number; text: string }[][] = [];
  for (const { 0: whole, 1: sign, 2: digits, index } of claims.rest.matchAll(NUMBER)) {
    const number = { start: index, end: index + whole.length, text: (sign ? "-" : "") + digits.replaceAll(",", "") };
    const run = runs.at(-1);
    if (run && LIST_GAP.test(claims.rest.slice(run.at(-1)!.end, index))) run.push(number);
    else runs.push([number]);
  }
  for (const run of runs) {
    if (run.length < SHORTEST_LIST) {
      run.forEach(({ start, end, text }) => claims.hide(start, end, { kind: "number", text }));
    } else {claims.hide(run[0].start, run.at(-1)!.end, {
        kind: "numbers",
        text: run.map(({ text }) => text).join(", "),
      });}
  }
}
