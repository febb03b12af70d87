import { listed } from "../../sandbox/data/names.ts";
import { nameOf, STATISTIC_NAMES } from "../query_value.ts";
import type { Described } from "../values.ts";
import type { Expression, FunctionName, Operator } from "./parse.ts";

/** What is known of the names in an expression. */
interface Known {
  readonly inputs: Readonly<Record<string, Described>>;
  readonly tables: ReadonlySet<string>;
}

const MOST_NAMED = 6;
const LONGEST_LABEL = 400;
const OPERATOR_WORDS: Readonly<Record<Operator, string>> = {
  "+": "plus",
  "-": "minus",
  "*": "times",
  "/": "divided by",
  "mod": "mod",
  "of": "of",
  "^": "to the power of",
};
const FUNCTION_NAMES: Readonly<Record<Exclude<FunctionName, "round">, string>> = {
  ...STATISTIC_NAMES,
  largest: "largest",
  smallest: "smallest",
  abs: "absolute value",
  sqrt: "square root",
};
const PRECISIONS: Readonly<Record<string, string>> = {
  "1": "1 place",
  "0": "a whole number",
  "-1": "the nearest ten",
  "-2": "the nearest hundred",
  "-3": "the nearest thousand",
};
const COMPOUND = / (?:[-+*/^×÷−x]|plus|minus|times|divided by|mod|where) |, rounded|\d[-+*/^×÷]\d/;

/** A noun phrase for the result, with each input called what its own tool called it. */
export function labelOf(expression: Expression, text: string, known: Known): string {
  const echo = text.trim().replace(/\s+/g, " ").replace(/ ?=$/, "");
  const label = isPlainArithmetic(expression) ? echo : phrase(expression, known);
  return label.length > LONGEST_LABEL ? "the result" : label;
}

/** What each argument of `largest` is called: its file where that tells them apart, or else its whole phrase. */
export function contenderNames(args: readonly Expression[], known: Known): (string | undefined)[] {
  const phrases = args.map((arg) => phrase(arg, known));
  return sharedMeasure(phrases)?.places ??
    phrases.map((text, index) => args[index].kind === "number" ? undefined : text);
}

function isPlainArithmetic(expression: Expression): boolean {
  if (expression.kind === "chain") {
    return isPlainArithmetic(expression.first) && expression.links.every(({ operand }) => isPlainArithmetic(operand));
  }
  return "operand" in expression ? isPlainArithmetic(expression.operand) : expression.kind === "number";
}

function phrase(expression: Expression, known: Known): string {
  switch (expression.kind) {
    case "number":
      return expression.digits;
    case "input":
      return nameOf(known.inputs[expression.name]);
    case "brackets":
      return `(${phrase(expression.operand, known)})`;
    case "percent":
      return `${term(expression.operand, known)}%`;
    case "negative":
      return `${isPlainArithmetic(expression) ? "-" : "minus "}${term(expression.operand, known)}`;
    case "call":
      return callPhrase(expression.name, expression.args, known);
    case "chain": {
      const isPlain = isPlainArithmetic(expression);
      const links = expression.links.map(({ operator, operand }) =>
        ` ${isPlain ? operator : OPERATOR_WORDS[operator]} ${term(operand, known)}`
      );
      return term(expression.first, known) + links.join("");
    }
  }
}

/** A phrase as part of a longer one: shortened, and in brackets if it has parts of its own. */
function term(expression: Expression, known: Known): string {
  const text = phrase(expression, known).replace(/^(the [a-z ]+? of) the numbers in (?!each )/, "$1 ");
  return (expression.kind === "input" || expression.kind === "call") && COMPOUND.test(text) ? `(${text})` : text;
}

function callPhrase(name: FunctionName, args: readonly Expression[], known: Known): string {
  if (name === "round") {
    const places = args[1] ? phrase(args[1], known) : "0";
    const precision = PRECISIONS[places] ?? `${places} places`;
    return `${phrase(args[0], known)}, rounded to ${precision}`;
  }
  const phrases = args.map((arg) => phrase(arg, known));
  const values = args.map((arg) => arg.kind === "input" ? known.inputs[arg.name].value : undefined);
  const start = `the ${FUNCTION_NAMES[name]} of`;
  if (values.every((value) => value?.kind === "file")) {
    if (name !== "count") return `${start} the numbers in ${fileList(phrases)}`;
    const counted = new Set(phrases.map((path) => known.tables.has(path) ? "rows" : "numbers"));
    return `the count of ${listed([...counted])} in ${fileList(phrases)}`;
  }
  const [only] = values;
  if (args.length === 1 && only?.kind === "list") {
    if (only.items.length === 1 && only.items[0].value.kind === "number" && name === "sum") return phrases[0];
    const [, measure, files] = /^the (.+) in each of (.+)$/.exec(phrases[0]) ?? [];
    if (measure && !COMPOUND.test(phrases[0].replace(" where ", " "))) {
      const paths = only.items.map((item) => item.name ?? "");
      return acrossFiles(name, measure, files.replace(listed(paths), () => fileList(paths)));
    }
  }
  const shared = sharedMeasure(phrases);
  if (shared) return acrossFiles(name, shared.measure, fileList(shared.places));
  if (name === "count" && args.length === 1) return `${start} ${phrases[0].replace(/^the (?:\d+ )?/, "")}`;
  if (
    only?.kind === "table" && args.length === 1 && /^the .+ by /.test(phrases[0]) &&
    !/^the (?:top|bottom)/.test(phrases[0])
  ) {
    return `the ${name === "sum" ? "total of the" : FUNCTION_NAMES[name]} ${phrases[0].slice("the ".length)}`;
  }
  if (args.length > MOST_NAMED * 2) return `${start} the ${args.length} values`;
  const terms = args.map((arg, index) => {
    if (arg.kind === "chain") return `(${phrases[index]})`;
    return args.length > 1 ? term(arg, known) : phrases[index];
  });
  return `${name === "count" ? "the count of" : start} ${listed(terms)}`;
}

/** `measure` is what was taken of each file: "sum of the numbers", "number of lines". */
function acrossFiles(name: Exclude<FunctionName, "round">, measure: string, files: string): string {
  const short = measure.replace(/ of the numbers$/, "");
  if (name === "count") return `the number of results for ${files}`;
  if ((name === "min" || name === "max") && short.startsWith(FUNCTION_NAMES[name])) {
    return `the ${short} across ${files}`;
  }
  if (name !== "sum") return `the ${FUNCTION_NAMES[name]} ${short} across ${files}`;
  if (short === "sum") return `the total of ${files}`;
  if (short.startsWith("sum of ")) return `the total of ${short.slice("sum of ".length)} in ${files}`;
  return /^(?:number|count) of /.test(short)
    ? `the total ${short} in ${files}`
    : `the sum of the ${short} of each of ${files}`;
}

/** For phrases that differ only in their file, such as "the sum of cost in a.csv". */
function sharedMeasure(phrases: readonly string[]): { measure: string; places: string[] } | undefined {
  const parts = phrases.map((text) => COMPOUND.test(text) ? null : /^the (.+?) in (?!each of )(.+)$/.exec(text));
  const measure = parts[0]?.[1];
  if (parts.length < 2 || measure === undefined || parts.some((part) => part?.[1] !== measure)) return undefined;
  return { measure, places: parts.map((part) => part![2]) };
}

function fileList(paths: readonly string[]): string {
  return paths.length > MOST_NAMED ? `the ${paths.length} files` : listed(paths);
}
