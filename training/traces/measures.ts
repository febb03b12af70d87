import { STATISTICS } from "../../sandbox/data/query_types.ts";
import { type Request, Unusable } from "../tasks/request.ts";
import type { PlannedArguments, Planner, Term } from "./plan.ts";
import { isSingle, type Job, over, type Source } from "./sources.ts";

interface Condition extends PlannedArguments {
  readonly column?: Term;
  readonly test: string;
  readonly value: Term;
}

/** The arguments of a query, but for its file. */
export interface Measure extends PlannedArguments {
  readonly stat?: string;
  readonly unit?: string;
  readonly column?: Term;
  readonly times?: Term;
  readonly where?: readonly Condition[];
  readonly by?: Term;
  readonly top?: Term;
  readonly bottom?: Term;
}

const TEXT_TESTS = { value: "equals", value2: "equals", not: "not", text: "contains" };
const NUMBER_TESTS = { above: "above", below: "below", least: "at_least", most: "at_most" };
const SIGN_TESTS = { positive: "above", negative: "below" };
/** How the files' own figures make the figure of them all. The other statistics need every number. */
const POOLED: Readonly<Record<string, string>> = { sum: "sum", count: "sum", min: "min", max: "max" };

export function applied(name: string, terms: readonly Term[]): Term[] {
  return [name, "(", ...terms.flatMap((term) => [",", term]).slice(1), ")"];
}

function conditionsOf({ values, flags }: Request): Condition[] {
  const word = (text: string): Term => ({ named: text, orWords: true });
  const given = (tests: Record<string, string>): [string, string][] =>
    Object.entries(tests).filter(([name]) => name in values).map(([name, test]) => [test, values[name]]);
  if (values.key && given(TEXT_TESTS).length !== 1) throw new Unusable("a key for no one filter");
  return [
    ...given(TEXT_TESTS).map(([test, text]) => ({
      column: values.key && word(values.key),
      test,
      value: test === "contains" ? { verbatim: text } : word(text),
    })),
    ...given({ month: "during", year: "during" }).map(([test, text]) => ({ test, value: word(text) })),
    ...given(NUMBER_TESTS).map(([test, digits]) => ({
      column: values.ncol && word(values.ncol),
      test,
      value: { named: digits },
    })),
    ...Object.entries(SIGN_TESTS).flatMap(([flag, test]) => flags.has(flag) ? { test, value: { constant: "0" } } : []),
  ];
}

/** In the order that they are asked for. */
export function statisticsOf({ flags }: Request): string[] {
  return [...flags].filter((flag) => STATISTICS.some((stat) => stat === flag));
}

export function measureOf(request: Request, defaultStat?: string): Measure {
  const { flags, values, namesColumn } = request;
  const stats = statisticsOf(request);
  if (stats.length > 1 && request.rule !== "several") throw new Unusable("two statistics");
  const column = (name?: string): Term | undefined => name && { named: name, orWords: true };
  const rank = (end: string): Term | undefined =>
    end in values ? { named: values[end] } : flags.has(`${end}1`) ? { constant: "1" } : undefined;
  const period = ["month", "year"].find((period) => flags.has(`by_${period}`));
  const where = conditionsOf(request);
  const [measured, multiplier] = Object.keys(values).flatMap((name) =>
    name === "col" || name === "times" ? values[name] : []
  );
  return {
    stat: stats[0] ?? defaultStat,
    unit: ["filled_lines", "lines"].find((unit) => flags.has(unit)),
    column: namesColumn || values.times ? column(measured) : undefined,
    times: column(multiplier),
    where: where.length > 0 ? where : undefined,
    by: period ? { constant: period } : column(values.by),
    top: rank("top"),
    bottom: rank("bottom"),
  };
}

export function measuring(measure: Measure): Job {
  const { stat, unit, column, times, where = [], by, top, bottom } = measure;
  const led = (word: string, term?: Term): Term[] => term ? [word, term] : [];
  const isPlain = !(unit ?? column ?? where[0] ?? by ?? top ?? bottom);
  const conditions = where.flatMap(({ column, test, value }, index) => [
    index === 0 ? "where" : "and",
    ...column ? [column] : [],
    ...test.split("_"),
    value,
  ]);
  return {
    words: [
      ...stat ? [stat, "of"] : [],
      ...unit?.split("_") ?? [column ?? (isPlain ? "numbers" : "rows")],
      ...led("times", times),
      ...conditions,
      ...led("by", by),
      ...led("top", top),
      ...led("bottom", bottom),
      "in",
    ],
    run(planner: Planner, file: Term): Term {
      if (!isPlain) return planner.call("query", { of: file, ...measure });
      const content = planner.call("read", { path: file });
      return stat ? planner.calculate(applied(stat, [content])) : content;
    },
  };
}

/** One statistic of all the source's numbers together. */
export function pooled(planner: Planner, source: Source, measure: Measure): Term {
  if (isSingle(source)) return over(planner, source, measuring(measure))[0];
  const stat = measure.stat!;
  const values = measuring({ ...measure, stat: undefined });
  const isPlain = values.words[0] === "numbers";
  if (POOLED[stat] && (planner.delegates || !isPlain)) {
    return planner.calculate(applied(POOLED[stat], over(planner, source, measuring(measure))));
  }
  return planner.calculate(
    applied(stat, over(planner, source, { ...values, takesSets: isPlain && !planner.delegates })),
  );
}
