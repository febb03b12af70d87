import * as v from "valibot";
import { messageOf, UsageError } from "../runtime/faults.ts";

const FORMAT = 1;

const Scored = v.object({
  id: v.string(),
  kind: v.string(),
  task: v.string(),
  verdict: v.picklist(["right", "declined", "wrong"]),
  reason: v.optional(v.string()),
  damaged: v.boolean(),
  calls: v.number(),
  subagents: v.number(),
  own: v.number(),
  largest: v.number(),
  total: v.number(),
  ms: v.number(),
});
export type Scored = v.InferOutput<typeof Scored>;

const MEASURES = ["calls", "subagents", "own", "largest", "total", "ms"] as const;

export interface Tally {
  readonly name: string;
  readonly tasks: number;
  readonly right: number;
  readonly declined: number;
  readonly wrong: number;
  readonly damaged: number;
  /** For one task. */
  readonly mean: Readonly<Record<typeof MEASURES[number], number>>;
}

export interface SetReport extends Tally {
  readonly seconds: number;
  readonly kinds: readonly Tally[];
  readonly results: readonly Scored[];
}

export interface Report {
  readonly format: number;
  readonly model: string;
  readonly sets: readonly SetReport[];
}

function tally(name: string, results: readonly Scored[]): Tally {
  const count = (verdict: Scored["verdict"]): number => results.filter((result) => result.verdict === verdict).length;
  const mean = MEASURES.map((measure) => [
    measure,
    Number((results.reduce((sum, result) => sum + result[measure], 0) / results.length).toFixed(1)),
  ]);
  return {
    name,
    tasks: results.length,
    right: count("right"),
    declined: count("declined"),
    wrong: count("wrong"),
    damaged: results.filter(({ damaged }) => damaged).length,
    mean: Object.fromEntries(mean),
  };
}

export function setReport(name: string, results: readonly Scored[], seconds: number): SetReport {
  const kinds = [...Map.groupBy(results, ({ kind }) => kind)].map(([kind, some]) => tally(kind, some));
  return { ...tally(name, results), seconds, kinds, results };
}

export function report(model: string, sets: readonly SetReport[]): Report {
  return { format: FORMAT, model, sets };
}

/** The 95% Wilson interval of a share. */
export function interval(count: number, of: number): [low: number, high: number] {
  const z = 1.96;
  const middle = (count + z * z / 2) / (of + z * z);
  const reach = z / (of + z * z) * Math.sqrt(count * (of - count) / of + z * z / 4);
  return [Math.max(0, middle - reach), Math.min(1, middle + reach)];
}

const Saved = v.object({
  format: v.pipe(v.number(), v.maxValue(FORMAT, "it is from a later version of Bough")),
  model: v.string(),
  sets: v.array(v.object({ name: v.string(), seconds: v.number(), results: v.array(Scored) })),
});

export async function readReport(path: string): Promise<Report> {
  try {
    const { model, sets } = v.parse(Saved, JSON.parse(await Deno.readTextFile(path)));
    return report(model, sets.map(({ name, results, seconds }) => setReport(name, results, seconds)));
  } catch (cause) {
    throw new UsageError(`Cannot read the saved result ${path}: ${messageOf(cause)}`, { cause });
  }
}

export interface Comparison {
  readonly before: SetReport;
  readonly after: SetReport;
  /** The tasks of both whose verdict differs. */
  readonly changed: readonly (readonly [before: Scored, after: Scored])[];
}

export function compare(first: Report, second: Report): Comparison[] {
  return first.sets.flatMap((before) => {
    const after = second.sets.find(({ name }) => name === before.name);
    if (!after) return [];
    const earlier = new Map(before.results.map((result) => [`${result.id} ${result.task}`, result]));
    const changed = after.results.flatMap((result) => {
      const was = earlier.get(`${result.id} ${result.task}`);
      return was && was.verdict !== result.verdict ? [[was, result] as const] : [];
    });
    return [{ before, after, changed }];
  });
}
