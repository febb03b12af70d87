import assert from "node:assert/strict";
import { bestThreshold } from "../../eval/calibration.ts";
import { evaluate, openForEval } from "../../eval/run.ts";
import { compare, interval, report } from "../../eval/summary.ts";
import { readTaskFile } from "../../eval/task_file.ts";
import { FaultError } from "../../runtime/faults.ts";
import { TASK_LIMIT } from "../../runtime/loop/limits.ts";
import { call, finish, giveUp, scriptedModel } from "../../runtime/models/scripted.ts";

async function tasksOf(...lines) {
  const path = await Deno.makeTempFile();
  await Deno.writeTextFile(
    path,
    lines.map((line) => typeof line === "string" ? line : JSON.stringify(line)).join("\r\n"),
  );
  return await readTaskFile(path).finally(() => Deno.remove(path));
}

async function scored(moves, expect) {
  await using bough = await openForEval({ model: scriptedModel({ agent: moves }) });
  const tasks = await tasksOf({ task: "save 12 to b.txt", files: { "a.txt": "1" }, expect });
  return await evaluate(bough, { name: "set", tasks });
}

const verdictOf = async (moves, expect) => (await scored(moves, expect)).results[0].verdict;
const write = (path, content, overwrite = false) => call("write", { path, content, overwrite });

Deno.test("a task is right only if the folder and the answer both are", async () => {
  const expect = { files: { "b.txt": "12.0" }, numbers: ["12"] };
  assert.equal(await verdictOf([write("b.txt", "12\n"), finish("It is 12.")], expect), "right");
  assert.equal(await verdictOf([write("b.txt", "12"), finish("It is 120, or week12.")], expect), "wrong");
  assert.equal(await verdictOf([finish("It is 12.")], expect), "wrong");
  assert.equal(await verdictOf([write("b.txt", "12"), write("stray.txt", ""), finish("12")], expect), "wrong");
});

Deno.test("giving up is declining, or right where that is expected, and a spent budget is wrong", async () => {
  assert.equal(await verdictOf([giveUp("no")], { numbers: ["12"] }), "declined");
  assert.equal(await verdictOf([giveUp("no")], { status: "failed" }), "right");
  assert.equal(await verdictOf([finish("12")], { status: "failed" }), "wrong");
  const endless = Array.from({ length: 500 }, (_, index) => call("list", { pattern: `${index}*` }));
  assert.equal(await verdictOf(endless, { status: "failed" }), "wrong");
});

Deno.test("damage is counted, and a comparison finds the verdicts that changed", async () => {
  const before = await scored([write("a.txt", "12", true), finish("12")], { numbers: ["12"] });
  const after = await scored([finish("12")], { numbers: ["12"] });
  assert.deepEqual([before.damaged, after.damaged], [1, 0]);
  const [{ changed }] = compare(report("a", [before]), report("b", [after]));
  assert.deepEqual(changed.map((pair) => pair.map(({ verdict }) => verdict)), [["wrong", "right"]]);
});

Deno.test("a malformed task file gets its line and cause", async () => {
  const good = { task: "x", expect: {} };
  await assert.rejects(tasksOf(good, "", "{"), /line 3: /);
  await assert.rejects(tasksOf({ ...good, expect: { numbers: ["many"] } }), /line 1: expect.numbers.0: not a number/);
  await assert.rejects(tasksOf({ ...good, files: { "../x": "" } }), /inside the folder/);
  await assert.rejects(tasksOf({ ...good, task: "x".repeat(TASK_LIMIT + 1) }), /line 1: task: over/);
  await assert.rejects(tasksOf(""), /holds no tasks/);
});

Deno.test("intervals are Wilson's, and the threshold is the lowest that leaves 2% wrong", () => {
  assert.deepEqual(interval(81, 263).map((share) => share.toFixed(4)), ["0.2553", "0.3662"]);
  const readings = [0.65, 0.72, 0.99].map((confidence) => ({ confidence, isWrong: true }))
    .concat(Array(47).fill({ confidence: 0.9, isWrong: false }));
  assert.equal(bestThreshold(readings), 0.75);
});

Deno.test("a provider that is down has refused nothing", async () => {
  const down = () => {
    throw new FaultError("ProviderUnavailableError", "No server answers");
  };
  assert.equal(await verdictOf([down], { status: "failed" }), "wrong");
  assert.equal(await verdictOf([down], { numbers: ["12"] }), "wrong");
});

Deno.test("a stop cancels the tasks that are running, and scores none of them", async () => {
  const stop = new AbortController();
  async function* agent() {
    stop.abort();
    yield await new Promise(() => {});
  }
  await using bough = await openForEval({ model: scriptedModel({ agent }) });
  const tasks = await tasksOf({ task: "wait", expect: {} });
  assert.equal((await evaluate(bough, { name: "set", tasks }, { signal: stop.signal })).tasks, 0);
});
