import { join } from "node:path";
import type { RunJson } from "../../../runtime/report/mod.ts";
import { readTraces, TRACE_FILES } from "../../../training/traces/trace_file.ts";
import type { Report } from "../../summary.ts";
import { runBough } from "../programs.ts";
import { atLeast, atMost } from "../result.ts";
import { type Measurements, median, type Rig, sum, withCommas, wrongAmong } from "../rig.ts";
import { DEMO_TASK, numberFiles } from "./number_files.ts";

export async function* demo(rig: Rig): Measurements {
  const { files, total } = numberFiles(3);
  const args = ["run", DEMO_TASK, "--dir", rig.folder("demo", files), "--value"];
  // The first launch fills Deno's caches.
  await runBough(rig, ...args);
  const runs = await rig.rounds(9, () => runBough(rig, ...args));
  const wrong = wrongAmong(runs.map(({ said }) => said), total);
  const name = "Three-file demo, whole process";
  yield { name, value: median(runs.map(({ seconds }) => seconds)), unit: "s", target: atMost(0.4), wrong };
  const peak = Math.max(...runs.map(({ megabytes }) => megabytes));
  yield { name: `${name}, peak memory`, value: peak, unit: "MB", target: atMost(250), wrong };
}

export async function* fanOut(rig: Rig): Measurements {
  let mostSeconds = 5;
  for (const count of rig.size([1000, 10_000], [20, 200])) {
    const { files, total } = numberFiles(count);
    const dir = rig.folder(`fan-out-${count}`, files);
    const { seconds, said } = await runBough(rig, "run", "add up the numbers in all the files", "--dir", dir, "--json");
    const run: RunJson | undefined = said.startsWith("{") ? JSON.parse(said) : undefined;
    const subagents = run?.calls.flatMap(({ runs }) => runs).length ?? 0;
    const wrong = wrongAmong([run ? run.result ?? run.answer : said], total) ??
      (subagents < count ? `only ${subagents} subagents ran` : undefined);
    const name = `Fan-out over ${withCommas(count)} files, whole process`;
    yield { name, value: seconds, unit: "s", target: atMost(mostSeconds), wrong };
    // Ten times the files may take ten times as long.
    mostSeconds = Number((10 * seconds).toPrecision(3));
  }
}

export async function* listing(rig: Rig): Measurements {
  const names = Array.from({ length: rig.size(100_000, 1000) }, (_, index) => `file${index + 1}.txt`);
  const dir = rig.folder("listing", Object.fromEntries(names.map((name) => [name, ""])));
  const runs = await rig.rounds(3, () => runBough(rig, "run", "list the files", "--dir", dir, "--value"));
  yield {
    name: `Listing ${withCommas(names.length)} files, whole process`,
    value: median(runs.map(({ seconds }) => seconds)),
    unit: "s",
    target: atMost(2),
    wrong: wrongAmong(runs.map(({ said }) => said), names.join("\n")),
  };
}

export async function* evaluation(rig: Rig): Measurements {
  const { seconds, said } = await runBough(rig, "eval", "core", "wide", "--json", ...rig.size([], ["--first", "20"]));
  if (!said.startsWith("{")) throw new Error(said);
  const { sets }: Report = JSON.parse(said);
  const [tasks, right] = [sum(sets.map(({ tasks }) => tasks)), sum(sets.map(({ right }) => right))];
  yield {
    name: "bough eval core wide, whole process",
    value: tasks / seconds,
    unit: "tasks/s",
    target: atLeast(50),
    note: `${right} of ${tasks} right`,
    // A model that gives up at once would be fast too.
    wrong: right < tasks / 2 ? "most tasks were not done right" : undefined,
  };
}

export async function* data(rig: Rig): Measurements {
  const [count, out] = [rig.size(60_000, 500), rig.folder("data")];
  const { seconds, said } = await runBough(rig, "data", "--traces", String(count), "--out", out);
  if (!said.includes("Wrote")) throw new Error(said);
  const written = await Array.fromAsync(readTraces(join(out, TRACE_FILES.training)), ({ role }) => role);
  yield {
    name: `bough data, ${withCommas(count)} traces`,
    value: seconds,
    unit: "s",
    target: atMost(30),
    wrong: wrongAmong([`${written.length} traces`], `${count} traces`),
  };
}
