import assert from "node:assert/strict";
import type { RunEvent } from "../../../runtime/events.ts";
import { call, finish, giveUp, pointTo, say, type Script } from "../../../runtime/models/scripted.ts";
import { ask, handBack, reader, rig } from "./rig.ts";

const calc = (expression: string) => call("calc", { expression });
const files = { "2024.txt": "1849", "week7.txt": "5" };

async function flagged(task: string, agent: Script, more: Record<string, Script> = {}) {
  const run = await rig({ files, scripts: { agent, files: reader, ...more } }).run(task);
  assert.equal(run.status, "done", run.answer);
  const figures = run.figures.filter(({ source }) => source === "unsupported").map(({ text }) => text);
  assert.equal(run.warnings.length > 0, figures.length > 0, run.warnings.join());
  return figures;
}

Deno.test("each figure of an answer names its source", async () => {
  const agent = [ask("files", "read 2024.txt"), say("1. You said 17.50; 2024.txt has 1,849, and week7 has 666.")];
  const run = await rig({ files, scripts: { agent, files: reader } }).run("is it 17.5?");
  assert.deepEqual(run.figures, [
    { text: "17.50", source: "task" },
    { text: "1,849", source: { call: "r1" } },
    { text: "666", source: "unsupported" },
  ]);
  assert.match(run.warnings[0], /unsupported.*666/);
});

Deno.test("a made-up figure is not cleaned by calc, an ask, an input, a fault or a file", async () => {
  const math: Script = function* ({ task, inputs: { x } }) {
    return handBack(yield x ? call("calc", { expression: "x", inputs: { x: { ref: x.id } } }) : calc(task));
  };
  assert.deepEqual(await flagged("add 5", [calc("999 + 5"), say("It is 1004.")]), ["1004"]);
  assert.deepEqual(await flagged("add 5", [calc("999 + 5"), handBack]), ["999", "1004"]);
  assert.deepEqual(await flagged("add 5", [ask("math", "999 + 5"), say("1004")], { math }), ["1004"]);
  assert.deepEqual(await flagged("go", [ask("math", "x", { inputs: { x: 999 } }), say("999")], { math }), ["999"]);
  assert.deepEqual(await flagged("go", [call("factor_step", { n: -999 }), say("999")]), ["999"]);
  assert.deepEqual(await flagged("go", [finish(999)]), ["999"]);
  const write = call("write", { path: "n.txt", content: "999" });
  assert.deepEqual(await flagged("go", [write, ask("files", "read n.txt"), handBack]), ["999"]);
});

Deno.test("words, constants, roundings, line ranges, names and the program's own counts are supported", async () => {
  assert.deepEqual(await flagged("a dozen times twenty-three", [calc("12 * 23"), handBack]), []);
  assert.deepEqual(await flagged("half of 15% of 80", [calc("0.5 * 0.15 * 80"), handBack]), []);
  assert.deepEqual(await flagged("7 as a share of 9", [calc("7 / 9 * 100"), say("About 77.78%.")]), []);
  assert.deepEqual(await flagged("the larger of 100,200", [say("200, not 100.")]), []);
  assert.deepEqual(await flagged("go", [call("read", { path: "2024.txt", from: 1, to: 50 }), say("1849")]), []);
  assert.deepEqual(await flagged("go", [ask("files", "read", { each: "*.txt" }), handBack]), []);
  assert.deepEqual(await flagged("go", [call("list"), say("There are 2 files.")]), []);
});

Deno.test("one unsupported figure in a subagent's text does not spoil the others", async () => {
  const wordy = [calc("58 * 77"), say("It is 4466, in 37 moves.")];
  assert.deepEqual(await flagged("58 * 77", [ask("wordy", "58 * 77"), say("4466 (37 moves)")], { wordy }), ["37"]);
});

Deno.test("a field of a result crosses an ask as an input of its own", async () => {
  const run = await rig({
    files,
    scripts: {
      agent: [
        ask("files", "read", { each: "*.txt" }),
        ([all]) => ask("math", "x", { inputs: { x: pointTo(all, "week7.txt") } }),
        handBack,
      ],
      files: reader,
      *math({ inputs }) {
        yield finish({ ref: inputs.x.id });
      },
    },
  }).run("go");
  assert.equal(run.answer, "The number in week7.txt is 5.");
  assert.deepEqual(run.result?.files.includes("week7.txt"), true);
});

Deno.test("a claim to have saved a file that did not change gets a warning", async () => {
  const moves = [call("read", { path: "week7.txt" }), call("write", { path: "my out.txt", content: "x" })];
  const warnings = async (text: string, before = moves) =>
    (await rig({ files, scripts: { agent: [...before, say(text)] } }).run("go")).warnings.join();
  assert.equal(await warnings("I saved the sum of week7.txt to my out.txt."), "");
  assert.equal(await warnings("I have not saved copy.txt."), "");
  assert.match(await warnings("Saved to my out.txt and copy.txt."), /copy\.txt.*did not change/);
  assert.match(await warnings("I updated week7.txt."), /week7\.txt.*did not change/);
  assert.match(await warnings("The file has been saved.", []), /none changed/);
});

Deno.test("a file's unsupported figures outlast a move of its folder, a rolled-back overwrite and the session", async () => {
  const events: RunEvent[] = [];
  const first = rig({
    onEvent: (event) => events.push(event),
    scripts: {
      agent: [
        call("write", { path: "in/n.txt", content: "999" }),
        call("move", { path: "in", to: "out" }),
        say("Done."),
      ],
      undecided: [call("write", { path: "out/n.txt", content: "none", overwrite: true }), giveUp("No.")],
    },
  });
  await first.run("go");
  await first.session.start("go", { role: "undecided" }).result;
  const scripts = { agent: [call("number_in", { path: "out/n.txt" }), handBack] };
  const { warnings } = await rig({ files: first.sandbox.snapshot(), earlier: events, scripts }).run("read it");
  assert.match(warnings.join(), /unsupported figure.*999/);
});
