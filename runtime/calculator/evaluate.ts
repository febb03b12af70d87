import { parsePlain } from "../../sandbox/data/cells/amounts.ts";
import { digitsOf } from "../../sandbox/data/cells/exact.ts";
import { quoted } from "../../sandbox/data/names.ts";
import { deviation, type Real, real, settled, shownDigits } from "../../sandbox/data/precision.ts";
import type { Query, QueryAnswer, Statistic } from "../../sandbox/data/query_types.ts";
import { nameOf, queryValue } from "../query_value.ts";
import type { ToolContext } from "../tools/tool.ts";
import type { Described, Value } from "../values.ts";
import { operate, root, rounded, withinLimit } from "./arithmetic.ts";
import { contenderNames } from "./label.ts";
import { calculationError, type Expression } from "./parse.ts";

type Call = Extract<Expression, { kind: "call" }>;

/** What a statistic is taken over: numbers at hand, and files, tables and texts that must be queried. */
interface Pool {
  readonly numbers: Real[];
  readonly sources: Described[];
}

interface Contender {
  readonly name?: string;
  readonly number: Real;
}

const ZERO = real(0);

export class Evaluation {
  readonly files = new Set<string>();
  readonly warnings = new Set<string>();
  /** The files that are tables: a count of one is of its rows. */
  readonly tables = new Set<string>();

  constructor(readonly inputs: Readonly<Record<string, Described>>, private readonly context: ToolContext) {}

  async value(expression: Expression): Promise<Value> {
    if (expression.kind !== "call" || (expression.name !== "largest" && expression.name !== "smallest")) {
      return numberValue(await this.#number(expression));
    }
    const winners = await this.#winners(expression);
    if (winners.some(({ name }) => name === undefined)) return numberValue(winners[0].number);
    return { kind: "list", items: winners.map(({ name, number }) => ({ name, value: numberValue(number) })) };
  }

  async #number(expression: Expression): Promise<Real> {
    switch (expression.kind) {
      case "number":
        return withinLimit(real(expression.digits));
      case "input":
        return this.#onlyNumber(this.inputs[expression.name]);
      case "brackets":
        return this.#number(expression.operand);
      case "negative":
        return operate(ZERO, "-", await this.#number(expression.operand));
      case "percent":
        return operate(await this.#number(expression.operand), "*", real("0.01"));
      case "call":
        return this.#call(expression);
      case "chain": {
        let result = await this.#number(expression.first);
        // As on a desk calculator, 50 + 20% is 60; but 10% + 20% is 30%.
        let isPercentage = expression.first.kind === "percent";
        for (const { operator, operand } of expression.links) {
          const number = await this.#number(operand);
          isPercentage &&= operand.kind === "percent";
          const isRelative = operand.kind === "percent" && !isPercentage && (operator === "+" || operator === "-");
          result = operate(result, operator, isRelative ? operate(result, "*", number) : number);
        }
        return result;
      }
    }
  }

  async #call(call: Call): Promise<Real> {
    const { name, args } = call;

    if (name === "largest" || name === "smallest") return (await this.#winners(call))[0].number;
    if (name !== "round" && name !== "abs" && name !== "sqrt") return withinLimit(await this.#statistic(name, args));
    const number = await this.#number(args[0]);
    if (name === "round") return rounded(number, args[1] ? await this.#number(args[1]) : ZERO);
    return name === "sqrt" ? root(number) : { ...number, value: number.value.abs() };
  }

  async #statistic(stat: Statistic, args: readonly Expression[]): Promise<Real> {
    const pool: Pool = { numbers: [], sources: [] };
    for (const arg of args) {
      if (arg.kind === "input") gather(this.inputs[arg.name], pool, stat === "count");
      else pool.numbers.push(await this.#number(arg));
    }
    const { numbers, sources } = pool;
    if (stat === "count") return total([real(numbers.length), ...await this.#each(sources, { stat })]);
    if (numbers.length + sources.length === 0) throw calculationError(`${stat} was given no numbers`);
    if (stat === "mean" || stat === "stdev") return this.#fromMoments(stat, pool);
    const needsAll = stat === "median" && numbers.length + sources.length > 1;
    const all = numbers.concat(await this.#each(sources, needsAll ? { unit: "numbers" } : { stat }));
    if (stat === "sum") return total(all);
    all.sort((a, b) => a.value.cmp(b.value));
    if (stat !== "median") return all.at(stat === "min" ? 0 : -1)!;
    return operate(total([all[(all.length - 1) >> 1], all[all.length >> 1]]), "/", real(2));
  }

  async #fromMoments(stat: "mean" | "stdev", { numbers, sources }: Pool): Promise<Real> {
    let count = numbers.length;
    let sum = total(numbers);
    let squares = numbers.reduce((so, { value }) => stat === "mean" ? so : so.plus(value.times(value)), ZERO.value);
    for (const source of sources) {
      const mean = (await this.#query(source, { stat: "mean" })).moments!;
      count += mean.count;
      sum = total([sum, real(mean.sum)]);
      if (stat === "mean") continue;
      // One number has no deviation of its own, but its square is known.
      const own = mean.count === 1 ? undefined : (await this.#query(source, { stat })).moments!.squares;
      squares = squares.plus(own ?? real(mean.sum).value.pow(2));
    }
    if (stat === "mean") return operate(sum, "/", real(count));
    if (count < 2) throw calculationError("a standard deviation needs two numbers");
    const { value, error } = deviation(count, sum.value, squares);
    return { value, error: Math.max(error, sum.error) };
  }

  async #winners({ name, args }: Call): Promise<Contender[]> {
    const names = contenderNames(args, this);
    let contenders: Contender[] = [];
    for (const [index, arg] of args.entries()) {
      const input = arg.kind === "input" ? this.inputs[arg.name] : undefined;
      const several = input && await this.#contenders(input, name === "largest" ? "max" : "min");
      const own = several ?? [{ number: await this.#number(arg) }];
      contenders = contenders.concat(own.map((one) => ({ name: args.length > 1 ? names[index] : undefined, ...one })));
    }
    if (contenders.length === 0) throw calculationError(`${name} was given no numbers`);
    const direction = name === "largest" ? 1 : -1;
    const order = (a: Contender, b: Contender): number => settled(a.number).cmp(settled(b.number)) * direction;
    const best = contenders.reduce((best, next) => order(next, best) > 0 ? next : best);
    return contenders.filter((contender) => order(contender, best) === 0);
  }

  async #contenders(input: Described, stat: "min" | "max"): Promise<Contender[]> {
    const { value, label } = input;
    if (value.kind === "list") {
      const contenders: Contender[] = [];
      for (const { name, value: item } of value.items) {
        contenders.push({
          ...name !== undefined && { name },
          number: await this.#onlyNumber({ value: item, label: name ?? label }),
        });
      }
      return contenders;
    }
    if (value.kind === "number") return [{ number: real(value.digits) }];
    const { data, resolved } = await this.#query(input, { stat });
    const [number] = numbersOf(data);
    if (value.kind !== "table" || value.columns.length < 2) return [{ number }];
    const where = [{ column: resolved.column, test: "equals", value: shownDigits(number) } as const];
    const { data: best } = await this.#query(input, { where });
    const nameColumn = value.columns.findIndex((column) => column !== resolved.column);
    return best.kind === "table" ? best.rows.map((row) => ({ name: row[nameColumn], number })) : [{ number }];
  }

  async #onlyNumber(input: Described): Promise<Real> {
    const pool: Pool = { numbers: [], sources: [] };
    gather(input, pool, false);
    const all = pool.numbers.concat(await this.#each(pool.sources, { unit: "numbers" }));
    if (all.length === 1) return withinLimit(all[0]);
    const hint = all.length ? ": take their sum, mean, min or max" : "";
    throw calculationError(`one number is needed, but there are ${all.length} in ${nameOf(input)}${hint}`);
  }

  async #each(sources: readonly Described[], query: Query): Promise<Real[]> {
    const results: Real[][] = [];
    for (const source of sources) results.push(numbersOf((await this.#query(source, query)).data));
    return results.flat();
  }

  async #query(source: Described, query: Query): Promise<QueryAnswer> {
    this.context.signal.throwIfAborted();
    const answer = await queryValue(source, query, this.context);
    if (source.value.kind === "file") {
      this.files.add(source.value.file.path);
      if (!answer.resolved.unit) this.tables.add(source.value.file.path);
    }
    for (const note of answer.notes) this.warnings.add(note);
    return answer;
  }
}

/** `countsItems` makes each text or file in a list one thing, whatever it holds. */
function gather(input: Described, pool: Pool, countsItems: boolean): void {
  const { value, label } = input;
  if (value.kind === "number") pool.numbers.push(real(value.digits));
  else if (value.kind === "list") {
    for (const { name, value: item } of value.items) {
      if (countsItems && (item.kind === "text" || item.kind === "file")) pool.numbers.push(ZERO);
      else {gather(
          { value: item, label: name ?? (item.kind === "text" ? quoted(item.text) : label) },
          pool,
          countsItems,
        );}
    }
  } else {
    const amount = value.kind === "text" ? parsePlain(value.text.trim()) : undefined;
    if (amount) pool.numbers.push(real(digitsOf(amount)));
    else pool.sources.push(input);
  }
}

function numbersOf(data: QueryAnswer["data"]): Real[] {
  return (data.kind === "number" ? [data.digits] : data.kind === "numbers" ? data.values : []).map(real);
}

function total(numbers: readonly Real[]): Real {
  return numbers.reduce((sum, number) => operate(sum, "+", number), ZERO);
}

function numberValue(number: Real): Value {
  return { kind: "number", digits: shownDigits(number) };
}
