import * as v from "valibot";
import { readStored, Version } from "../../runtime/stored.ts";
import { UsageError } from "../../runtime/faults.ts";

const Figure = v.nullable(v.number());
const Target = v.object({ of: v.picklist(["value", "ratio"]), is: v.picklist(["≤", "≥"]), bound: v.number() });
export type Target = v.InferOutput<typeof Target>;

const Result = v.object({
  benchmark: v.string(),
  name: v.string(),
  value: Figure,
  unit: v.string(),
  peer: v.nullable(v.string()),
  peer_value: Figure,
  /** Above 1, Bough is faster. */
  ratio: Figure,
  target: v.optional(Target),
  /** Absent if there is no target, or no figure to hold against it. */
  met: v.optional(v.boolean()),
  /** Why the benchmark, or its peer, did not run. */
  skipped: v.optional(v.string()),
  /** What was wrong with the answers. Such a figure meets no target. */
  wrong: v.optional(v.string()),
  note: v.optional(v.string()),
});
export type Result = v.InferOutput<typeof Result>;

const Report = v.object({ version: Version, machine: v.string(), quick: v.boolean(), results: v.array(Result) });
export type Report = v.InferOutput<typeof Report>;

/** What a peer measured, in the same unit, or why it measured nothing. */
export interface PeerFigure {
  readonly name: string;
  readonly value?: number;
  readonly skipped?: string;
}

/** What a benchmark yields. In a unit that ends in "/s" more is faster, and in any other less is. */
export interface Measurement extends Pick<Result, "name" | "value" | "unit" | "target" | "skipped" | "wrong" | "note"> {
  readonly peer?: PeerFigure;
}

export function atMost(bound: number): Target {
  return { of: "value", is: "≤", bound };
}

export function atLeast(bound: number): Target {
  return { of: "value", is: "≥", bound };
}

export function timesAsFast(bound: number): Target {
  return { of: "ratio", is: "≥", bound };
}

export function resultOf(benchmark: string, { name, value, unit, peer, ...rest }: Measurement): Result {
  const theirs = peer?.value ?? null;
  const ratio = value && theirs ? (unit.endsWith("/s") ? value / theirs : theirs / value) : null;
  const { target, wrong, skipped = peer?.skipped } = rest;
  const held = target ? { value, ratio }[target.of] : null;
  const met = held === null
    ? undefined
    : !wrong && (target!.is === "≤" ? held <= target!.bound : held >= target!.bound);
  return {
    benchmark,
    name,
    value: rounded(value),
    unit,
    peer: peer?.name ?? null,
    peer_value: rounded(theirs),
    ratio: rounded(ratio),
    ...rest,
    met,
    skipped,
  };
}

function rounded(figure: number | null): number | null {
  return figure === null ? null : Number(figure.toPrecision(3));
}

export function readReport(path: string): Report {
  const report = readStored(Report, path);
  if (!report) throw new UsageError(`Cannot read ${path}: there is no such file.`);
  return report;
}
