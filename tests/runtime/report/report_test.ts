import assert from "node:assert/strict";
import { call, pointTo, say } from "../../../runtime/models/scripted.ts";
import { changedFiles, rollout, runJson, showValue, tokenTotals } from "../../../runtime/report/mod.ts";
import { toValue } from "../../../runtime/value_text.ts";
import { ask, handBack, reader, rig } from "../loop/rig.ts";

function sample() {
  return rig({
    files: { "a.txt": "465" },
    scripts: {
      agent: [
        ask("files", "read nope.txt"),
        ask("files", "read a.txt"),
        ([total]) => call("write", { path: "out.txt", content: pointTo(total) }),
        call("write", { path: "long.txt", content: "x".repeat(5000) }),
        say("It is 465.\nGood day."),
      ],
      files: reader,
    },
  }).run("go");
}

Deno.test("the JSON of a run shows references as values and cuts long texts", async () => {
  const json = runJson(await sample());
  assert.deepEqual(JSON.parse(JSON.stringify(json)), json);
  assert.deepEqual([json.status, "error" in json, typeof json.ms], ["done", false, "number"]);
  assert.deepEqual([json.calls[0].error?.subagent, json.calls[0].runs[0].status], ["files", "failed"]);
  assert.equal(json.calls[1].result, "465");
  assert.deepEqual(json.calls[2].args, { path: "out.txt", content: "465" });
  assert.equal(String(json.calls[3].args.content).length, 2000);
  assert.deepEqual(json.changed.map(({ path }) => path), ["out.txt", "long.txt"]);
});

Deno.test("a rollout has every step, call, fault and result", async () => {
  const text = rollout(await sample());
  assert.match(text, /^agent \w{8}: go\n {2}step 1\n {4}r1 ask \{"role":"files","task":"read nope.txt"\}\n {6}files /);
  assert.match(text, /\n {6}! FileNotFoundError in files: /);
  assert.match(text, /\n {6}= 465\n {2}step 3\n/);
  assert.match(text, /\n {2}done: It is 465\.\n {2}\| Good day\.$/);
});

Deno.test("token totals cover every context", async () => {
  const run = await sample();
  const [first, second] = run.calls.flatMap(({ runs }) => runs).map(({ tokens }) => tokens);
  assert.ok(first > 0);
  assert.deepEqual(tokenTotals(run), { own: run.tokens, largest: run.tokens, total: run.tokens + first + second });
});

Deno.test("changed files are the net effect, in the order that parent and subagent made them", async () => {
  const write = (path: string) => call("write", { path, content: "x" });
  const remove = (path: string) => call("delete", { path });
  const run = await rig({
    files: { "old.txt": "", "gone.txt": "" },
    scripts: {
      agent: [remove("old.txt"), ask("files", "go"), remove("temp.txt"), remove("gone.txt"), handBack],
      files: [write("old.txt"), write("temp.txt"), handBack],
    },
  }).run("go");
  assert.deepEqual(changedFiles(run).map(({ path, effect }) => `${path} ${effect}`), [
    "old.txt changed",
    "gone.txt removed",
  ]);
});

Deno.test("a value is shown whole if it is short, and described if it is long", () => {
  assert.equal(showValue(toValue({ factor: 2, rest: [3, 5] }), 40), "factor: 2, rest: [3, 5]");
  assert.equal(showValue(toValue(Array.from({ length: 5000 }, (_, n) => n)), 32), "a list of 5000 items: 0, 1, 2, …");
  assert.equal(showValue(toValue("🌳".repeat(50)), 30), "a text of 100 characters: 🌳…");
});
