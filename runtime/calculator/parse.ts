import { listed, quoted } from "../../sandbox/data/names.ts";
import { STATISTICS } from "../../sandbox/data/query_types.ts";
import { FaultError } from "../faults.ts";

export const FUNCTIONS = [...STATISTICS, "largest", "smallest", "round", "abs", "sqrt"] as const;
export type FunctionName = typeof FUNCTIONS[number];
export type Operator = "+" | "-" | "*" | "/" | "mod" | "of" | "^";

/** Operators of one rank form a chain, so that a long sum is not a deep tree. */
export type Expression =
  | { readonly kind: "number"; readonly digits: string }
  | { readonly kind: "input"; readonly name: string }
  | { readonly kind: "negative" | "percent" | "brackets"; readonly operand: Expression }
  | { readonly kind: "chain"; readonly first: Expression; readonly links: readonly Link[] }
  | { readonly kind: "call"; readonly name: FunctionName; readonly args: readonly Expression[] };

export interface Link {
  readonly operator: Operator;
  readonly operand: Expression;
}

const DEPTH_LIMIT = 100;
const SLOW_OPERATION_LIMIT = 500;
const ARGUMENT_COUNTS: Partial<Record<FunctionName, number>> = { round: 2, abs: 1, sqrt: 1 };
const SYNONYMS = new Map<string, FunctionName>([["average", "mean"], ["avg", "mean"], ["total", "sum"]]);
const SUMS: readonly [RegExp, Operator][] = [[/\+/y, "+"], [/[-−–]/y, "-"]];
const PRODUCTS: readonly [RegExp, Operator][] = [
  [/[*×·]|x(?![\p{L}_])/iuy, "*"],
  [/[/÷]/y, "/"],
  [/mod(?![\p{L}_])|%/iuy, "mod"],
  [/of(?![\p{L}_])/iuy, "of"],
];
// A percent sign before an operand is the programmer's remainder.
const PERCENT = /%(?!\s*[\d(])/y;
const DIGITS = /(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,4})?/iy;
const WITH_COMMAS = /\d+(?:,\d+)+(?:\.\d+)?/y;
const GROUPED = /^[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$/;
const WORD = /[\p{L}_][\p{L}\p{N}_]*/uy;

export function calculationError(message: string): FaultError {
  return new FaultError("CalculationError", message);
}

export function parseExpression(text: string, inputs: readonly string[]): Expression {
  return new Parser(text, inputs).whole();
}

class Parser {
  #at = 0;
  #depth = 0;
  /** The function whose own brackets are open. */
  #within?: FunctionName;
  /** Before here, commas between digits are known to separate arguments. */
  #listEnd = 0;
  #slowOperations = 0;
  readonly #spacesItsCommas: boolean;

  constructor(private readonly text: string, private readonly inputs: readonly string[]) {
    this.#spacesItsCommas = /[,;]\s/.test(text);
  }

  whole(): Expression {
    const expression = this.#sum();
    this.#take(/=/y);
    if (this.#take(/$/y) === undefined) throw this.#expected("an operator");
    return expression;
  }

  #sum(): Expression {
    return this.#chain(SUMS, () => this.#chain(PRODUCTS, () => this.#signed()));
  }

  #chain(operators: readonly [RegExp, Operator][], operand: () => Expression): Expression {
    const first = operand();
    const links: Link[] = [];
    for (let found; (found = operators.find(([pattern]) => this.#take(pattern)));) {
      if (found[1] === "of" && (links.at(-1)?.operand ?? first).kind !== "percent") {
        throw calculationError('"of" follows a percentage, as in 20% of 50');
      }
      if (found[1] === "/" || found[1] === "mod") this.#countSlowOperation();
      links.push({ operator: found[1], operand: operand() });
    }
    return links.length ? { kind: "chain", first, links } : first;
  }

  #signed(): Expression {
    if (++this.#depth > DEPTH_LIMIT) throw calculationError(`the expression is nested over ${DEPTH_LIMIT} deep`);
    const sign = this.#take(/[-−–+]/y);
    const operand = sign ? this.#signed() : this.#power();
    this.#depth--;
    return sign && sign !== "+" ? { kind: "negative", operand } : operand;
  }

  #power(): Expression {
    const atom = this.#atom();
    const first: Expression = this.#take(PERCENT) ? { kind: "percent", operand: atom } : atom;
    if (!this.#take(/\^|\*\*/y)) return first;
    this.#countSlowOperation();
    return { kind: "chain", first, links: [{ operator: "^", operand: this.#signed() }] };
  }

  #atom(): Expression {
    const input = this.#input();
    if (input !== undefined) return { kind: "input", name: input };
    if (this.#take(/\(/y)) return { kind: "brackets", operand: this.#bracketed(undefined)[0] };
    const digits = this.#number();
    if (digits !== undefined) return { kind: "number", digits };
    const word = this.#take(WORD);
    if (!word) throw this.#expected("a number");
    if (!this.#take(/\(/y)) {
      const known = this.inputs.length ? `the inputs are ${listed(this.inputs)}` : "no inputs were given";
      throw calculationError(`${quoted(word)} is not a number or an input: ${known}`);
    }
    const name = FUNCTIONS.find((name) => name === word.toLowerCase()) ?? SYNONYMS.get(word.toLowerCase());
    if (!name) throw calculationError(`there is no function ${quoted(word)}; there are ${listed(FUNCTIONS)}`);
    this.#countSlowOperation();
    const args = this.#bracketed(name);
    if (args.length > (ARGUMENT_COUNTS[name] ?? Infinity)) {
      throw calculationError(`${name} takes ${name === "round" ? "a number and its places" : "one number"}`);
    }
    return { kind: "call", name, args };
  }

  #countSlowOperation(): void {
    if (++this.#slowOperations <= SLOW_OPERATION_LIMIT) return;
    throw calculationError(`the expression has over ${SLOW_OPERATION_LIMIT} divisions, powers and functions`);
  }

  #bracketed(name: FunctionName | undefined): Expression[] {
    const outer = this.#within;
    this.#within = name;
    const args = [this.#sum()];
    while (name && this.#take(/[,;]/y)) args.push(this.#sum());
    if (!this.#take(/\)/y)) throw this.#expected("an operator or a closing bracket");
    this.#within = outer;
    return args;
  }

  /** The longest input name that stands here; a name may be any text, such as `a.txt`. */
  #input(): string | undefined {
    this.#skipIgnored();
    const [name] = this.inputs.filter((name) =>
      /[^\d\s]/.test(name) && this.text.startsWith(name, this.#at) &&
      !/^[\p{L}\p{N}_(]/u.test(this.text.charAt(this.#at + name.length))
    ).sort((a, b) => b.length - a.length);
    this.#at += name?.length ?? 0;
    return name;
  }

  #number(): string | undefined {
    const start = this.#at;
    const run = start < this.#listEnd ? undefined : this.#take(WITH_COMMAS);
    if (run === undefined) return this.#take(DIGITS);
    const takesList = this.#within !== undefined && !ARGUMENT_COUNTS[this.#within];
    if (GROUPED.test(run) && (!takesList || this.#spacesItsCommas)) return run.replaceAll(",", "");
    // With no ", " to go by, sum(100,200,300) is a list; sum(1,200 + 5) could be either.
    const isWholeArgument = "(,".includes(this.text.slice(0, start).trimEnd().slice(-1)) &&
      /^\s*[,)]/.test(this.text.slice(this.#at));
    if (this.#within === undefined || /,0\d/.test(run) || (GROUPED.test(run) && !isWholeArgument)) {
      const fix = "write decimals with a point, and a space after a comma between numbers";
      throw calculationError(`${quoted(run)} can be read in two ways: ${fix}`);
    }
    this.#listEnd = start + run.lastIndexOf(",") + 2;
    this.#at = start;
    return this.#take(DIGITS);
  }

  #skipIgnored(): void {
    while (/[\s\p{Sc}]/u.test(this.text.charAt(this.#at))) this.#at++;
  }

  /** Takes the pattern if it stands here, after any spaces and currency signs. */
  #take(pattern: RegExp): string | undefined {
    this.#skipIgnored();
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #expected(what: string): FaultError {
    const rest = this.text.slice(this.#at);
    const place = rest ? `at ${quoted(rest)}` : "at its end";
    return calculationError(`the expression ${quoted(this.text)} needs ${what} ${place}`);
  }
}
