import assert from "node:assert/strict";
import type { RunEvent } from "../../../runtime/events.ts";
import { call, finish, giveUp, pointTo, say } from "../../../runtime/models/scripted.ts";
import { runJson } from "../../../runtime/report/mod.ts";
import { TASK_LIMIT } from "../../../runtime/loop/limits.ts";
import { applyEvent, emptyTree } from "../../../runtime/tree.ts";
import { ask, handBack, reader, rig, together } from "./rig.ts";

const files = { "week1.txt": "10", "week2.txt": "20", "week10.txt": "35" };

Deno.test("a total over several files travels by reference, and the events alone rebuild the tree", async () => {
  const { session, sandbox } = rig({
    files,
    scripts: {
      *agent() {
        const [parts] = yield ask("files", "read", { each: ["week10.txt", "week*.txt"] });
        const [total] = yield ask("math", "add up x", { inputs: { x: pointTo(parts) } });
        const [saved] = yield call("write", { path: "total.txt", content: pointTo(total) });
        return finish([pointTo(total), pointTo(saved)]);
      },
      files: reader,
      *math({ inputs }) {
        return handBack(yield call("calc", { expression: "sum(x)", inputs: { x: { ref: inputs.x.id } } }));
      },
    },
  });
  const task = session.start("add up the weeks and save it to total.txt");
  const run = await task.result;
  assert.match(run.answer, /is 65\.\nSaved 65 to total\.txt/);
  assert.deepEqual(run.result?.value, { kind: "number", digits: "65" });
  assert.deepEqual(run.warnings, []);
  assert.equal(sandbox.snapshot()["total.txt"].trim(), "65");
  assert.equal(run.calls[0].result?.label, "the number in each of week1.txt, week2.txt and week10.txt");
  assert.deepEqual(run.calls[0].runs.map(({ id, task }) => [id, task]), [
    [`${task.id}.1`, "read week1.txt"],
    [`${task.id}.2`, "read week2.txt"],
    [`${task.id}.3`, "read week10.txt"],
  ]);

  const saved: RunEvent[] = JSON.parse(JSON.stringify(await Array.fromAsync(task.events)));
  assert.deepEqual(runJson(saved.reduce(applyEvent, emptyTree()).roots[0]), runJson(run));
});

Deno.test("a resumed session keeps its references and gives new ids", async () => {
  const earlier: RunEvent[] = [];
  const scripts = { agent: [call("calc", { expression: "58 * 77" }), handBack] };
  const first = await rig({ scripts, onEvent: (event) => earlier.push(event) }).run("58 times 77");
  const { run, sandbox } = rig({
    earlier,
    scripts: {
      *agent({ earlier: [{ result }] }) {
        yield call("write", { path: "out.txt", content: { ref: result!.id } });
        return say("I saved 4,466 to out.txt.");
      },
    },
  });
  const second = await run("save that to out.txt");
  assert.equal(first.answer, "58 * 77 is 4466.");
  assert.equal(sandbox.snapshot()["out.txt"].trim(), "4466");
  assert.equal(second.calls[0].id, "r2");
  assert.deepEqual(second.warnings, []);
});

Deno.test("a bad task or top role is a usage error", () => {
  const { session } = rig({ scripts: { agent: [] }, roles: { bad: new Error("bad.md, line 3") } });
  assert.throws(() => session.start(" \n"), { name: "UsageError", message: /empty/ });
  assert.throws(() => session.start("x".repeat(TASK_LIMIT + 1)), { name: "UsageError", message: /limit is 100000/ });
  assert.throws(() => session.start("hi", { role: "who" }), { name: "UsageError", message: /agent, bad/ });
  assert.throws(() => session.start("hi", { role: "bad" }), { name: "UsageError", message: /line 3/ });
  assert.equal(session.tree.roots.length, 0);
});

Deno.test("a role gets only its own tools and subagents, and no changing tool when read-only", async () => {
  const moves = together(
    call("calc", { expression: "1" }),
    ask("math", "x"),
    call("write", { path: "a", content: "x" }),
    call("read", { path: { ref: "r99" } }),
  );
  const run = await rig({
    sandbox: { readOnly: true },
    roles: { agent: { tools: ["ask", "write", "read"], asks: ["files"] } },
    scripts: {
      *agent({ tools, subagents }) {
        assert.deepEqual([...tools, ...subagents].map(({ name }) => name), ["ask", "read", "files"]);
        yield moves;
        return say("Done");
      },
      math: [],
      files: [],
    },
  }).run("go");
  assert.deepEqual(run.calls.map(({ error }) => error?.error_type), [
    "UnknownToolError",
    "UnknownRoleError",
    "AccessDeniedError",
    "InvalidArgumentsError",
  ]);
  assert.match(run.calls[2].error!.message, /read-only/);
  assert.equal(run.status, "failed");
});

Deno.test("a fan-out takes folders, lists and exceptions, and quotes unusual names", async () => {
  const files = { "q/a b.txt": "1", "q/é.txt": "2", "q/z.txt": "3", "q/.hidden": "4" };
  const run = await rig({
    files,
    scripts: {
      *agent() {
        const [listing] = yield call("list");
        yield ask("files", "read", { each: pointTo(listing), except: "q/z.txt" });
        return handBack(yield ask("files", "read", { each: "q" }));
      },
      files: reader,
    },
  }).run("read all");
  assert.deepEqual(run.calls[1].runs.map(({ task }) => task), ['read "q/a b.txt"', "read q/é.txt"]);
  assert.equal(
    run.answer,
    "The number in each of q/a b.txt, q/é.txt and q/z.txt:\nq/a b.txt: 1\nq/é.txt: 2\nq/z.txt: 3",
  );
  assert.match(run.warnings.join(), /Skipped.*\.hidden/);
});

Deno.test("a pattern without a match, or an exception that names nothing, is a fault", async () => {
  for (const more of [{ each: ["*.csv"], except: [] }, { each: ["*.txt"], except: ["wek1.txt"] }]) {
    const run = await rig({ files, scripts: { agent: [ask("files", "read", more), handBack], files: reader } }).run(
      "go",
    );
    assert.equal(run.error?.error_type, "FileNotFoundError");
    assert.match(run.answer, /\*\.csv|wek1\.txt/);
    assert.equal(run.calls[0].runs.length, 0);
  }
});

Deno.test("no more subagents work at once than the limit, at any depth, and a large fan-out is named briefly", async () => {
  let open = 0;
  let most = 0;
  const run = await rig({
    files: Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`${index}.txt`, "7"])),
    limits: { concurrency: 3 },
    scripts: {
      agent: [ask("middle", "read", { each: ["*.txt"] }), handBack],
      *middle({ task }) {
        most = Math.max(most, ++open);
        const outcomes = yield ask("files", task);
        open--;
        return handBack(outcomes);
      },
      files: reader,
    },
  }).run("go");
  assert.equal(most, 3);
  assert.equal(run.result?.label, "the number in each of the 40 files matching *.txt");
  assert.deepEqual(run.warnings, []);
});

Deno.test("a declined task is rolled back, with its subagents' changes", async () => {
  const write = (path: string) => call("write", { path, content: "x" });
  const { run, sandbox } = rig({
    scripts: {
      agent: [write("a.txt"), ask("files", "write"), giveUp("I cannot send mail")],
      files: [write("b.txt"), handBack],
    },
  });
  const { error, answer } = await run("go");
  assert.deepEqual(error, { error_type: "DeclinedError", message: "I cannot send mail" });
  assert.equal(answer, "I cannot send mail.\nNo file was changed.");
  assert.deepEqual(sandbox.snapshot(), {});
});

Deno.test("a listener that throws does not stop the task", async () => {
  const onEvent = () => assert.fail("out of ink");
  const run = await rig({ scripts: { agent: [say("Hello")] }, onEvent }).run("hi");
  assert.equal(run.status, "done");
  assert.match(run.warnings[0], /out of ink/);
});
