import assert from "node:assert/strict";
import { LocalContext } from "../../../../runtime/models/local/context.ts";
import { readTask } from "../../../../runtime/models/local/reading/mod.ts";
import { loadRoles } from "../../../../runtime/roles/load.ts";
import { toolsFor } from "../../../../runtime/roles/toolbox.ts";
import { createSession } from "../../../../runtime/session.ts";
import { memorySandbox } from "../../../../sandbox/mod.ts";
import { Random } from "../../../../training/tasks/random.ts";

const roles = loadRoles();

/** Runs a task on the real loop, with `choose` in the network's place. */
async function run(task, files, choose, { confidence = 1, role = "files" } = {}) {
  const sandbox = memorySandbox(files);
  const writer = { read() {}, close() {}, choose, tokens: 0, confidence };
  const options = { writer, confidence: { move: 0.7, formula: 0.85, destructive: 0.9 }, roles: [] };
  const model = { name: "test", open: async (brief) => new LocalContext(brief, await readTask(brief), options) };
  const session = createSession({ sandbox, roles, tools: (role) => toolsFor(role), model: () => model });
  return { ...await session.start(task, { role }).result, after: sandbox.snapshot() };
}

function saying(text) {
  const symbols = text.split(" ");
  return (options) => {
    assert.ok(options.includes(symbols[0]), `${symbols[0]} is not among ${options}`);
    return symbols.shift();
  };
}

Deno.test("a copied text is cut from the task, with its own case and spacing", async () => {
  const choose = saying("write <0> <quote> call mum at <1> <quote> <run> <done> <2> <end>");
  const { after } = await run("put in n.txt Call  MUM at 9 please", {}, choose);
  assert.deepEqual(after, { "n.txt": "Call  MUM at 9" });
});

Deno.test("a plan that leaves a named file unused is declined, and its change is taken back", async () => {
  const files = { "a.txt": "1", "b.txt": "2" };
  const { error, after } = await run("a.txt and b.txt to c.txt", files, saying("copy <0> <2> <run> <done> <3> <end>"));
  assert.equal(error.error_type, "DeclinedError");
  assert.match(error.message, /what to do with "b.txt"/);
  assert.deepEqual(after, files);
});

Deno.test("a file that the plan leaves at the start need not be used", async () => {
  const files = { "a.txt": "1", "b.txt": "2" };
  const { status } = await run("not a.txt but b.txt", files, saying("<leave> <0> read <1> <run> <done> <2> <end>"));
  assert.equal(status, "done");
});

Deno.test("a move that destroys needs more confidence than one that reads", async () => {
  const [files, unsure] = [{ "a.txt": "1" }, { confidence: 0.8 }];
  assert.equal((await run("a.txt", files, saying("read <0> <run> <done> <1> <end>"), unsure)).status, "done");
  const { calls, answer, after } = await run("remove a.txt", files, saying("delete <0> <run>"), unsure);
  assert.deepEqual([calls, after], [[], files]);
  assert.match(answer, /not sure enough[^]*delete old\.txt/);
});

Deno.test("whatever is chosen within the grammar, calls are well-formed and hold no invented figure", async () => {
  const random = new Random(1);
  let calls = 0;
  for (let round = 0; round < 300; round++) {
    const choose = (options) => options.includes("<run>") && random.chance(0.4) ? "<run>" : random.pick(options);
    const role = random.pick(["agent", "files", "math"]);
    const ended = await run('add 57 to "x" in a.txt', { "a.txt": "8" }, choose, { role });
    assert.notEqual(ended.error?.error_type, "ModelError", ended.error?.message);
    for (const { args, error } of ended.calls) {
      calls++;
      assert.notEqual(error?.error_type, "UnknownToolError");
      assert.doesNotMatch(JSON.stringify(args).replace(/57|100|r\d+/g, ""), /[5-9]/);
    }
  }
  assert.ok(calls > 200);
});

Deno.test("a formula that the model puts together needs more confidence than one that was typed", async () => {
  const options = { confidence: 0.8, role: "math" };
  const own = await run("6 boxes of 7", {}, saying("calc <0> * <1> <run>"), options);
  assert.equal(own.error.error_type, "DeclinedError");
  assert.match((await run("6*7", {}, saying("calc <0> <run> <done> <1> <end>"), options)).answer, /42/);
});

Deno.test("a file's name is saved as a text only if it is quoted", async () => {
  const files = { "a.txt": "1", "b.txt": "2\n" };
  const eager = () => saying("append <1> <0> <run> <done> <2> <end>");
  assert.equal((await run('add "a.txt" to b.txt', files, eager())).after["b.txt"], "2\na.txt\n");
  const { error, after } = await run("add a.txt to b.txt", files, eager());
  assert.match(error.message, /<0> is not among/);
  assert.deepEqual(after, files);
});

Deno.test("a pattern can be narrowed to a folder", async () => {
  const files = { "old/a.log": "1", "old/b.txt": "2", "c.log": "3" };
  const choose = saying("delete <within> <0> <extension> <quote> log <quote> <run> <done> <1> <end>");
  const { after } = await run("delete the log files in old", files, choose);
  assert.deepEqual(after, { "old/b.txt": "2", "c.log": "3" });
});

Deno.test("a subagent that was asked to look something up changes nothing", async () => {
  const choose = saying("ask files task <0> in <1> <run> write <1> <0> <run> <decline> failed");
  const { status, after } = await run('the "tips" column of shop.csv', {}, choose, { role: "agent" });
  assert.deepEqual([status, after], ["failed", {}]);
});

Deno.test("a pattern may not destroy a file that the plan set aside", async () => {
  const files = { "a.log": "1", "b.log": "2", "c.txt": "3" };
  const plan = () => saying("<leave> <1> delete <0> <run> <done> <2> <end>");
  const { error, after } = await run("delete *.log but keep b.log", files, plan());
  assert.match(error.message, /leave "b.log" alone/);
  assert.deepEqual(after, files);
  assert.deepEqual((await run("delete *.log but keep c.txt", files, plan())).after, { "c.txt": "3" });
});
