import assert from "node:assert/strict";
import { call, say, type Script } from "../../../runtime/models/scripted.ts";
import { STRICT_LIMITS } from "../../../runtime/loop/limits.ts";
import { runsWithin } from "../../../runtime/tree.ts";
import { ask, handBack, rig, together } from "./rig.ts";

const counting: Script = function* () {
  for (let n = 0;; n++) yield call("calc", { expression: `${n}` });
};
const three = together(ask("fine", "one"), ask("stuck", "two"), ask("fine", "three"));

Deno.test("running out of steps is a fault, though the subagent has a summary ready", async () => {
  const worker = [1, 2, 3, 4, 5].map((n) => call("calc", { expression: `${n}` }));
  const run = await rig({
    roles: { worker: { budget: { steps: 2 } } },
    scripts: { agent: [ask("worker", "go"), say("All done")], worker: [...worker, say("A summary")] },
  }).run("go");
  assert.deepEqual([run.status, run.error?.error_type, run.error?.subagent], [
    "failed",
    "MaxStepsReachedError",
    "worker",
  ]);
});

Deno.test("one stuck subagent times out before its parent, and its siblings' results survive", async () => {
  const run = await rig({
    limits: { run: { seconds: 0.25 } },
    scripts: { agent: [three, handBack], fine: [say("ok")], stuck: [call("hang")] },
  }).run("go");
  assert.deepEqual(run.calls.map(({ result, error }) => result ? "ok" : error?.error_type), [
    "ok",
    "TimeoutError",
    "ok",
  ]);
  assert.equal(run.error?.subagent, "stuck");
});

Deno.test("a role's own time limit, and the task's, cover their subagents", async () => {
  const scripts = { agent: [ask("stuck", "go")], stuck: [call("hang")] };
  for (
    const options of [{ roles: { agent: { budget: { seconds: 0.02 } } } }, { limits: { tree: { seconds: 0.02 } } }]
  ) {
    const run = await rig({ scripts, ...options }).run("go");
    for (const { status, error } of runsWithin(run)) {
      assert.deepEqual([status, error?.error_type], [
        "failed",
        "TimeoutError",
      ]);
    }
  }
});

Deno.test("cancelling the second of three lets the others finish, and starts no fallback", async () => {
  const { session } = rig({
    roles: { stuck: { retries: 1, fallback: "fine" } },
    scripts: { agent: [three, handBack], fine: [say("ok")], stuck: [call("hang")] },
  });
  const task = session.start("go");
  for await (const event of task.events) {
    if (event.type === "call_started" && event.tool === "hang") task.cancel(event.run);
  }
  const run = await task.result;
  assert.deepEqual([...runsWithin(run)].map(({ status }) => status), ["failed", "done", "cancelled", "done"]);
});

Deno.test("cancelling the task ends running and waiting runs, and lists what changed", async () => {
  const signals: AbortSignal[] = [];
  const { session } = rig({
    files: { "a.txt": "", "b.txt": "", "c.txt": "" },
    limits: { concurrency: 1 },
    scripts: {
      agent: [call("write", { path: "out.md", content: "x" }), ask("stuck", "go", { each: "*.txt" })],
      async *stuck({ signal }) {
        signals.push(signal);
        setTimeout(() => task.cancel());
        yield await new Promise<never>(() => {});
      },
    },
  });
  const task = session.start("go");
  const run = await task.result;
  assert.deepEqual(new Set(runsWithin(run).map(({ status }) => status)), new Set(["cancelled"]));
  assert.deepEqual(signals.map(({ aborted }) => aborted), [true]);
  assert.equal(run.answer, "Cancelled by the user.\nChanged so far: out.md (created).");
});

Deno.test("cancelling while a change waits to be confirmed leaves the file alone", async () => {
  const { session, sandbox } = rig({
    files: { "a.txt": "old" },
    sandbox: { confirm: () => new Promise(() => task.cancel()) },
    scripts: { agent: [call("write", { path: "a.txt", content: "new", overwrite: true })] },
  });
  const task = session.start("go");
  assert.equal((await task.result).status, "cancelled");
  assert.deepEqual(sandbox.snapshot(), { "a.txt": "old" });
});

Deno.test("a model that never waits cannot keep a timer from cancelling it", async () => {
  const limits = { callsPerRun: Infinity, run: { steps: Infinity, tokens: Infinity } };
  const task = rig({ limits, scripts: { agent: counting } }).session.start("go");
  setTimeout(() => task.cancel());
  assert.equal((await task.result).status, "cancelled");
});

Deno.test("a role that always asks itself stops at the depth limit", async () => {
  const run = await rig({
    limits: { depth: 2 },
    roles: { agent: { asks: ["agent"] } },
    scripts: { agent: [ask("agent", "go"), handBack] },
  }).run("go");
  assert.equal(run.error?.error_type, "MaxDepthReachedError");
  assert.equal(run.tree.runs.size, 3);
});

Deno.test("the same read again and again is stopped, but not after a change", async () => {
  const read = call("read", { path: "a.txt" });
  const write = (path: string) => call("write", { path, content: "x" });
  const outcome = async (worker: Script) =>
    (await rig({ files: { "a.txt": "x" }, scripts: { agent: [ask("worker", "go"), handBack], worker } }).run("go"))
      .error;
  assert.equal((await outcome([read, read, read, read, handBack]))?.error_type, "NoProgressError");
  assert.equal(await outcome([read, write("b"), read, write("c"), read, handBack]), undefined);
});

Deno.test("a subagent inherits the budget that its role does not state, and the session caps any", async () => {
  const scripts = { agent: [ask("worker", "go"), handBack], worker: counting };
  const calls = async (options: object) => (await rig({ scripts, ...options }).run("go")).calls[0].runs[0].calls.length;
  assert.equal(await calls({ roles: { agent: { budget: { steps: 4 } } } }), 4);
  assert.equal(await calls({ roles: { agent: { budget: { steps: 4 } }, worker: { budget: { steps: 6 } } } }), 6);
  assert.equal(await calls({ roles: { worker: { budget: { steps: 6 } } }, limits: { run: { steps: 5 } } }), 5);
  assert.equal(await calls({ limits: { tree: { steps: 8 } } }), 7);
  assert.equal(await calls({ limits: STRICT_LIMITS }), 10);
});

Deno.test("tokens are limited for a run and for the tree", async () => {
  const scripts = { agent: [ask("worker", "go"), handBack], worker: counting };
  const ofRun = await rig({ scripts, roles: { worker: { budget: { tokens: 100 } } } }).run("go");
  const ofTree = await rig({ scripts, limits: { tree: { tokens: 100 } } }).run("go");
  assert.deepEqual([ofRun.error?.error_type, ofRun.error?.subagent], ["MaxTokensReachedError", "worker"]);
  assert.deepEqual([ofTree.error?.error_type, ofTree.error?.subagent], ["MaxTokensReachedError", undefined]);
});
