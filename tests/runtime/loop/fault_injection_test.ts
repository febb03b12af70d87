import assert from "node:assert/strict";
import * as fc from "fast-check";
import type { RunEvent } from "../../../runtime/events.ts";
import { FaultError, RETRY_CAN_HELP } from "../../../runtime/faults.ts";
import type { Model } from "../../../runtime/models/model.ts";
import { call, giveUp, say, type Script } from "../../../runtime/models/scripted.ts";
import { changedFiles } from "../../../runtime/report/mod.ts";
import type { Task } from "../../../runtime/session.ts";
import type { RunNode } from "../../../runtime/tree.ts";
import { ask, rig, together } from "./rig.ts";

const TROUBLES = ["throws", "worker dies", "declines", "repeats", "bad change", "hangs", "cancelled"] as const;
const ROLES = ["plain", "plain", "plain", "retrying", "falling", "broken"] as const;

interface Plan {
  role: typeof ROLES[number];
  trouble?: typeof TROUBLES[number];
  children: Plan[];
}

function plans(depth: number): fc.Arbitrary<Plan> {
  return fc.record({
    role: fc.constantFrom(...ROLES),
    trouble: fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, {
      arbitrary: fc.constantFrom(...TROUBLES),
      weight: 1,
    }),
    children: depth === 0 ? fc.constant([]) : fc.array(plans(depth - 1), { maxLength: 2 }),
  });
}

function succeeds({ role, trouble, children }: Plan): boolean {
  return role !== "broken" && !trouble && children.every(succeeds);
}

async function play(plan: Plan, concurrency: number) {
  let written = 0;
  let openContexts = 0;
  const events: RunEvent[] = [];
  // Whatever happens, it claims success.
  const script: Script = function* ({ task }) {
    const { trouble, children }: Plan = JSON.parse(task);
    const asks = children.map((child) => ask(child.role, JSON.stringify(child)));
    yield together(call("write", { path: `f${written++}.txt`, content: "x" }), ...asks);
    if (trouble === "throws") throw new Error("injected");
    if (trouble === "worker dies") throw new FaultError("WorkerDiedError", "injected");
    if (trouble === "declines") return giveUp("injected");
    if (trouble === "bad change") yield call("write", { path: "taken.txt", content: "x" });
    if (trouble === "hangs") yield call("hang");
    if (trouble === "cancelled") yield together(call("list"), call("hang"));
    while (trouble === "repeats") yield call("calc", { expression: "1" });
    return say("All is well");
  };
  const model = (scripted: Model): Model => ({
    name: "counted",
    async open(brief) {
      const context = await scripted.open(brief);
      openContexts++;
      return Object.assign(context, { close: () => openContexts-- });
    },
  });
  const { session, sandbox } = rig({
    model,
    files: { "taken.txt": "" },
    limits: { concurrency },
    roles: {
      plain: { asks: ROLES },
      retrying: { asks: ROLES, retries: 1 },
      falling: { asks: ROLES, fallback: "plain" },
      broken: new Error("injected"),
    },
    scripts: { agent: script, plain: script, retrying: script, falling: script },
    onEvent(event) {
      events.push(event);
      if (event.type !== "call_started") return;
      // A hang is ended from above, by cancelling the parent, and "cancelled" by cancelling the run itself.
      if (event.tool === "list") task.cancel(event.run);
      else if (event.tool === "hang") queueMicrotask(() => task.cancel(event.run.replace(/\.\d+$/, "")));
    },
  });
  const task: Task = session.start(JSON.stringify(plan));
  return { top: await task.result, events, files: sandbox.snapshot(), openContexts };
}

function checkRun(run: RunNode, events: RunEvent[]): void {
  const own = events.filter((event) => event.run === run.id);
  assert.equal(own.filter(({ type }) => type === "run_ended").length, 1);
  assert.equal(own.at(-1)?.type, "run_ended");
  assert.equal(run.status === "done", run.error === undefined);
  assert.equal(run.status === "done", run.answer === "All is well");
  if (run.status === "done") assert.ok(succeeds({ ...JSON.parse(run.task), role: run.role }));
  else assert.ok(run.error!.error_type in RETRY_CAN_HELP);
  for (const { tool, result, error, runs, endedAt } of run.calls) {
    assert.notEqual(result === undefined, error === undefined);
    assert.ok(runs.every((child) => child.endedAt! <= endedAt!));
    if (error) assert.equal(error.subagent, runs.at(-1)?.role);
    else if (tool === "ask") assert.equal(runs.at(-1)?.status, "done");
  }
}

Deno.test(
  { name: "in 1,000 random trees with injected faults, every run ends once and honestly", sanitizeOps: true },
  async () => {
    const statuses = new Set<string>();
    await fc.assert(
      fc.asyncProperty(plans(3), fc.integer({ min: 1, max: 4 }), async (plan, concurrency) => {
        const { top, events, files, openContexts } = await play(plan, concurrency);
        for (const run of top.tree.runs.values()) checkRun(run, events);
        assert.equal(top.status === "done", succeeds({ ...plan, role: "plain" }));
        assert.equal(openContexts, 0);
        assert.deepEqual(Object.keys(files).sort(), [...changedFiles(top).map(({ path }) => path), "taken.txt"].sort());
        statuses.add(top.status);
      }),
      { seed: 4, numRuns: 1000 },
    );
    assert.deepEqual(statuses, new Set(["done", "failed", "cancelled"]));
  },
);
