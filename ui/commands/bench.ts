import { BENCHMARKS, type Benchmarks, machine, runBenchmark } from "../../eval/bench/mod.ts";
import { readReport, type Report } from "../../eval/bench/result.ts";
import { messageOf, UsageError } from "../../runtime/faults.ts";
import type { Args, Options } from "../options.ts";
import { benchText, withFigures } from "../plain/bench_tables.ts";
import { columns, print, printError } from "../plain/output.ts";
import { safeJson } from "../safe_text.ts";
import { onStopSignal } from "../signals.ts";

const ALL: Benchmarks = {
  // First, while the process has no garbage whose collection would count against an idle screen.
  terminal: {
    description: "the terminal UI: launch, key to paint, idle CPU and the cost of drawing",
    measure: async (rig) => (await import("../terminal/bench.ts")).terminal(rig),
  },
  ...BENCHMARKS,
};

const NAMES = columns(Object.entries(ALL).map(([name, { description }]) => [name, description]), "  ");

export const usage = `bench [NAME]... [flags]

Times Bough beside its peers, and checks the answers. Without a name it runs all of these, which takes some minutes.
A peer that is not installed is skipped; docs/performance.md says how to install them. The exit status is 1 if an
answer was wrong, and a missed target does not change it.

${NAMES}`;

export const examples = [
  "bough bench demo table",
  "bough bench --json > results.json",
  "bough bench --from results.json --page docs/performance.md",
];

export const options = {
  json: { help: "Print the results as one JSON object" },
  list: { help: "List the benchmarks' names, and run nothing" },
  quick: { help: "Use small inputs, to see that they work (terminal has none)" },
  from: { value: "FILE", kind: "path", help: "Show the results that --json printed earlier, and run nothing" },
  page: { value: "FILE", kind: "path", help: "With --from: write them into a Markdown page, between its marks" },
} as const satisfies Options;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  const unknown = words.find((name) => !Object.hasOwn(ALL, name));
  if (unknown !== undefined) {
    throw new UsageError(`Unknown benchmark ${unknown}. Choose from: ${Object.keys(ALL).join(", ")}.`);
  }
  if (flags.page && !flags.from) throw new UsageError("--page needs --from, with the results to write.");
  if (flags.from && words.length > 0) throw new UsageError("Give names to run or --from, not both.");
  if (flags.list) {
    print(flags.json ? safeJson(Object.keys(ALL)) : NAMES);
    return 0;
  }

  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  const names = words.length > 0 ? words : Object.keys(ALL);
  const report = flags.from ? readReport(flags.from) : await run(names, flags.quick ?? false, stop.signal);
  if (flags.page) await writePage(flags.page, report);
  print(flags.json ? safeJson(report) : benchText(report));
  return stop.signal.aborted ? 130 : Number(report.results.some(({ wrong }) => wrong));
}

async function run(names: readonly string[], quick: boolean, signal: AbortSignal): Promise<Report> {
  const report: Report = { version: 1, machine: machine(), quick, results: [] };
  for (const [index, name] of names.entries()) {
    if (signal.aborted) break;
    printError(`${index + 1}/${names.length} ${name}`);
    report.results.push(...await Array.fromAsync(runBenchmark(name, ALL[name], { quick, signal })));
  }
  return report;
}

async function writePage(path: string, report: Report): Promise<void> {
  const page = await Deno.readTextFile(path).catch((cause) => {
    throw new UsageError(`Cannot read ${path}: ${messageOf(cause)}`, { cause });
  });
  await Deno.writeTextFile(path, withFigures(page, report));
}
