import assert from "node:assert/strict";
import { type Benchmark, BENCHMARKS, runBenchmark } from "../../../eval/bench/mod.ts";
import { atMost, type Measurement, resultOf, timesAsFast } from "../../../eval/bench/result.ts";
import { wrongAmong } from "../../../eval/bench/rig.ts";
import { crossing } from "../../../eval/bench/training/loss.ts";

function run(benchmark: Benchmark, quick = true) {
  return Array.fromAsync(runBenchmark("some", benchmark, { quick, signal: new AbortController().signal }));
}

const AGAINST_PEER: Measurement = {
  name: "work",
  value: 6,
  unit: "tasks/s",
  peer: { name: "peer", value: 2 },
  target: timesAsFast(2),
};

Deno.test("a ratio above 1 means that Bough is faster, for a rate and for a time", () => {
  const [rate, time] = ["tasks/s", "s"].map((unit) => resultOf("some", { ...AGAINST_PEER, unit }));
  assert.deepEqual([rate.ratio, rate.met, time.ratio, time.met], [3, true, 0.333, false]);
});

Deno.test("a wrong answer meets no target, and a missing peer neither meets nor misses one", () => {
  const wrong = wrongAmong(["7", undefined], "7");
  assert.equal(wrong, "expected 7, got nothing");
  assert.equal(resultOf("some", { name: "work", value: 1, unit: "s", target: atMost(2), wrong }).met, false);
  const { ratio, met, skipped } = resultOf("some", {
    ...AGAINST_PEER,
    peer: { name: "peer", skipped: "not installed" },
  });
  assert.deepEqual([ratio, met, skipped], [null, undefined, "not installed"]);
});

Deno.test("a benchmark that breaks keeps its earlier results, says why, and leaves no files", async () => {
  let root = "";
  const results = await run({
    description: "",
    async *measure(rig) {
      root = rig.folder("made", { "a.txt": "1" });
      yield AGAINST_PEER;
      throw new Error("it broke");
    },
  }, false);
  assert.deepEqual(results.map(({ met, wrong }) => [met, wrong]), [[true, undefined], [undefined, "it broke"]]);
  assert.throws(() => Deno.statSync(root), Deno.errors.NotFound);
});

Deno.test("the time to a loss is read between two scores", () => {
  const curve = [[0, 4], [10, 2], [20, 1]] as const;
  assert.deepEqual([1.5, 0.5, 5].map((goal) => crossing(curve, goal)), [15, undefined, undefined]);
});

Deno.test("the quick sizes of the loop's and the library's benchmarks give right answers, and have no targets", async () => {
  const results = [...await run(BENCHMARKS.runtime), ...await run(BENCHMARKS.library)];
  assert.equal(results.length, 5);
  for (const { value, wrong, target } of results) {
    assert.deepEqual([value! > 0, wrong, target], [true, undefined, undefined]);
  }
});
