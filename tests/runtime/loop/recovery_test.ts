import assert from "node:assert/strict";
import { call, finish, giveUp, pointTo, say } from "../../../runtime/models/scripted.ts";
import { runJson } from "../../../runtime/report/mod.ts";
import { ask, factorer, handBack, reader, rig, together } from "./rig.ts";

const factoring = {
  roles: { quick: { budget: { steps: 3 } }, thorough: { budget: { steps: 15 } }, broken: new Error("no model") },
  scripts: { quick: factorer, thorough: factorer },
};

Deno.test("a re-route after a subagent runs out of steps ends done, and says who did what", async () => {
  const agent = [ask("quick", "factor 1024"), ask("thorough", "factor 1024"), handBack];
  const run = await rig({ ...factoring, scripts: { ...factoring.scripts, agent } }).run("factor 1024");
  assert.deepEqual(run.calls[0].error, {
    error_type: "MaxStepsReachedError",
    subagent: "quick",
    message: "quick did not finish within its budget of 3 steps",
  });
  assert.equal(run.calls[0].runs[0].calls.length, 3);
  assert.equal(
    run.answer,
    "The factor values from factor_step(1024): 2, 2, 2, 2, 2, 2, 2, 2, 2, 2.\n" +
      "This came from thorough, after quick failed with MaxStepsReachedError.",
  );
  assert.deepEqual(run.warnings, []);
});

Deno.test("the closing answer is not a step", async () => {
  const agent = [ask("quick", "factor 30"), handBack];
  const run = await rig({ ...factoring, scripts: { ...factoring.scripts, agent } }).run("factor 30");
  assert.match(run.answer, /2, 3, 5\.\nThis came from quick\.$/);
});

Deno.test("when every subagent fails, the model's made-up answer is not given", async () => {
  const agent = [ask("broken", "factor 720"), ask("quick", "factor 720"), say("720 = 16 × 9 × 5")];
  const run = await rig({ ...factoring, scripts: { ...factoring.scripts, agent } }).run("factor 720");
  assert.equal(run.status, "failed");
  assert.match(run.answer, /broken.*RoleBuildError.*no model.*\n.*quick.*MaxStepsReachedError/);
  assert.doesNotMatch(run.answer, /16/);
});

Deno.test("a direct tool's fault has no subagent, and stays open if it names the task's number", async () => {
  const run = await rig({ scripts: { agent: [call("factor_step", { n: 1 }), say("It throws.")] } }).run("Try n=1.");
  assert.deepEqual(run.error, { error_type: "ToolError", message: "n must be greater than 1, not 1" });
  assert.match(run.answer, /factor_step \(n = 1\) failed with ToolError: n must be greater than 1/);
});

Deno.test("which faults stay open", async () => {
  const read = (path: string) => call("read", { path });
  const write = (path: string) => call("write", { path, content: "x" });
  const cases = [
    ["done", "read my notes", [read("memo.txt"), call("list"), read("notes.txt")]],
    ["done", "read notes", [read("notes"), read("notes.txt")]],
    ["done", "read deep.txt", [read("deep.txt"), read("old/deep.txt")]],
    ["done", "look around", [read("memo.txt")]],
    ["done", "write something", [write("notes.txt"), write("new.txt")]],
    ["done", "15% of 80", [call("calc", { expression: "15 ?? 80" }), call("calc", { expression: "0.15 * 80" })]],
    ["failed", "read deep.txt and old/deep.txt", [read("deep.txt"), read("old/deep.txt")]],
    ["failed", "total memo.txt", [call("query", { of: "memo.txt", stat: "sum" })]],
    ["failed", "read memo.txt.", [read("./memo.txt"), read("notes.txt")]],
    ["failed", "write something", [write("notes.txt"), call("list")]],
    ["failed", "write something", [together(write("notes.txt"), write("new.txt"))]],
    ["failed", "write to notes.txt", [write("notes.txt"), write("new.txt")]],
    ["failed", "write to notes.txt", [write("notes.txt"), read("notes.txt")]],
    ["failed", "ten over zero", [call("calc", { expression: "10 / 0" }), call("calc", { expression: "10 / 2" })]],
  ] as const;
  for (const [status, task, moves] of cases) {
    const files = { "notes.txt": "a", "old/deep.txt": "b" };
    const run = await rig({ files, scripts: { agent: [...moves, say("Done.")] } }).run(task);
    assert.equal(run.status, status, `${task}: ${JSON.stringify(moves)}`);
  }
});

Deno.test("a missing file reaches the top with its type, name and candidates, and changes are listed", async () => {
  const { run, sandbox } = rig({
    files: { "week1.txt": "1", "week2.txt": "2" },
    scripts: {
      agent: [
        call("write", { path: "log.txt", content: "x" }),
        ask("files", "read", { each: ["week1.txt", "week2.txt", "week3.txt"] }),
        handBack,
      ],
      files: reader,
    },
  });
  const { error, answer } = await run("add week1.txt, week2.txt and week3.txt");
  assert.equal(error?.error_type, "FileNotFoundError");
  assert.equal(error?.candidates?.given, "week3.txt");
  assert.match(answer, /1 of 3 parts failed\. week3\.txt \(FileNotFoundError\)/);
  assert.match(answer, /Changed so far: log\.txt \(created\)/);
  assert.ok("log.txt" in sandbox.snapshot());
});

Deno.test("a total over the parts that survived is never the total, until the failed part is made good", async () => {
  for (const mended of [false, true]) {
    const run = await rig({
      files: { "a.txt": "1", "b.txt": "2", "c.txt": "4" },
      scripts: {
        *agent() {
          const [outcome] = yield ask("picky", "read", { each: ["*.txt"] });
          const [, ref] = ("fault" in outcome ? outcome.fault.message : "").match(/reference (\w+)/)!;
          yield mended ? ask("files", "read b.txt") : ask("files", "read", { each: "*.txt", except: "b.txt" });
          return handBack(yield call("calc", { expression: "sum(x)", inputs: { x: { ref } } }));
        },
        *picky({ task }) {
          return task.endsWith("b.txt") ? giveUp("Not that one") : handBack(yield ask("files", task));
        },
        files: reader,
      },
    }).run("add up all the files");
    assert.deepEqual(run.calls[2].result?.value, { kind: "number", digits: "5" });
    assert.equal(run.status, mended ? "done" : "failed");
  }
});

Deno.test("retries and a fallback are shown, and a failed attempt's writes are not repeated", async () => {
  const append = call("append", { path: "log.txt", content: "entry" });
  const { run, sandbox } = rig({
    files: { "log.txt": "" },
    roles: { flaky: { retries: 1, fallback: "steady" } },
    scripts: { agent: [ask("flaky", "log it"), handBack], flaky: [append], steady: [append, handBack] },
  });
  const { calls: [{ runs }], answer } = await run("log it");
  assert.deepEqual(runs.map(({ role, status, replaces }) => [role, status, replaces]), [
    ["flaky", "failed", undefined],
    ["flaky", "failed", runs[0].id],
    ["steady", "done", runs[1].id],
  ]);
  assert.equal(sandbox.snapshot()["log.txt"].trim(), "entry");
  assert.match(answer, /This came from steady, after flaky failed with ModelError/);
});

Deno.test("a fault that no retry can help goes straight to the fallback, and fallbacks do not circle", async () => {
  const run = await rig({
    roles: { agent: { retries: 2, fallback: "big" }, big: { fallback: "agent" } },
    scripts: { agent: [giveUp("Unclear")], big: [giveUp("Impossible")] },
  }).run("go");
  const json = runJson(run);
  assert.deepEqual([json.role, json.attempts?.map(({ role }) => role)], ["big", ["agent"]]);
  assert.match(json.answer, /Impossible\.\n- agent failed with DeclinedError: Unclear/);
});

Deno.test("no fallback runs over writes that could not be taken back", async () => {
  const { run, sandbox } = rig({
    roles: { agent: { fallback: "other" } },
    scripts: { agent: [call("write", { path: "a.txt", content: "x" })], other: [finish("ok")] },
  });
  sandbox.rollBack = () => Promise.reject(new Error("a.txt has changed since"));
  const { role, warnings, answer } = await run("go");
  assert.equal(role, "agent");
  assert.match(warnings[0], /could not be taken back/);
  assert.match(answer, /a\.txt \(created\)/);
});

Deno.test("a parent cannot claim a file that its subagent failed to write", async () => {
  const run = await rig({
    files: { "out.txt": "old" },
    scripts: {
      agent: [ask("files", "save it to out.txt"), say("Saved to out.txt.")],
      files: [call("write", { path: "out.txt", content: "new" }), say("Saved.")],
    },
  }).run("save it to out.txt");
  assert.deepEqual([run.status, run.error?.error_type, run.error?.subagent], ["failed", "FileExistsError", "files"]);
  assert.doesNotMatch(run.answer, /Saved/);
});

Deno.test("a subagent's warnings reach the top, each once and not without end", async () => {
  const run = await rig({
    files: Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`f${index}.txt`, ""])),
    scripts: {
      agent: [ask("files", "guess", { each: "*.txt" }), ([all]) => finish(pointTo(all, "f1.txt"))],
      *files({ task }) {
        yield call("list");
        return say(`It is ${900 + Number(task.match(/\d+/)) % 30}.`);
      },
    },
  }).run("go");
  assert.equal(new Set(run.warnings).size, 21);
  assert.match(run.warnings.at(-1)!, /more warnings/);
});
