import assert from "node:assert/strict";
import { call, say } from "../../../runtime/models/scripted.ts";
import type { Role } from "../../../runtime/roles/role.ts";
import { DEMO, KEYS, openUi, treeOf } from "./rig.ts";
import { ask, handBack } from "../../runtime/loop/rig.ts";
import { standardScripts } from "./scripts.ts";

const NEVER = new Promise(() => {});

Deno.test("the first example grows a tree that shows values in place of references", async () => {
  await using ui = await openUi();
  await ui.sees(`› ${DEMO}`);
  await ui.press(KEYS.enter);
  await ui.sees(/tokens: \d+ own · \d+ largest · \d+ total/);
  assert.deepEqual(treeOf(ui).slice(2, 11), [
    "├─ ✓ ask files × 3 → 115, 100, 132",
    "│  ├─ ✓ files sum week1.txt → 115",
    "│  │  └─ query week1.txt sum = 115",
    "│  ├─ ✓ files sum week2.txt → 100",
    "│  │  └─ query week2.txt sum = 100",
    "│  └─ ✓ files sum week3.txt → 132",
    "│     └─ query week3.txt sum = 132",
    "├─ ✓ ask math sum(115, 100, 132) → 347",
    "│  └─ calc sum(115, 100, 132) = 347",
  ]);
  assert.match(ui.text, /→ 115 +[\d.]+m?s +\d+ tok/);

  await ui.select("ask files");
  await ui.press(KEYS.left);
  await ui.sees(/├▸ ✓ ask files.*\n.*ask math/);
  await ui.press(KEYS.right, KEYS.down, KEYS.enter);
  await ui.sees(/Context, as the model saw it.*\n│ │ sum week1.txt/);

  await ui.press(KEYS.escape, KEYS.end, KEYS.enter);
  await ui.sees(/└ 347 = math calc.*\n.* {3}└ 115 = files query.*\n.* {3}└ week1.txt/);
  await ui.press(KEYS.down, KEYS.down, KEYS.enter);
  await ui.sees(/query · call[^]*of: week1.txt/);
  await ui.press("o");
  await ui.sees(/╭─ week1.txt.*\n│ 1 {2}12/);
});

Deno.test("Escape leaves a subagent running, and X cancels that one alone", async () => {
  const first = Promise.withResolvers();
  await using ui = await openUi({ scripts: standardScripts({ "week1.txt": first.promise, "week2.txt": NEVER }) });
  await ui.press(KEYS.enter);
  await ui.sees(/Looking at week1.txt[^]*Looking at week2.txt[^]*→ 132/);
  await ui.select("sum week1.txt");
  await ui.press(KEYS.enter);
  await ui.sees("files running");
  await ui.press(KEYS.escape, KEYS.escape, KEYS.escape);
  await ui.select("sum week2.txt");
  await ui.press("X");
  await ui.sees("⊘ files sum week2.txt cancelled");
  first.resolve(null);
  await ui.sees("✓ files sum week1.txt → 115");
});

Deno.test("a large fan-out folds into a progress line with its failures on top", async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, day) => [`d${day}.txt`, day === 17 ? "no" : "1"]));
  await using ui = await openUi({ files, size: [100, 30] });
  await ui.run("add up *.txt");
  assert.match(
    treeOf(ui).slice(2, 5).join("\n"),
    /━+ 29 of 30 done · 1 failed\n.*✗ files sum d17.txt.*\n.*Error in files/,
  );
  assert.doesNotMatch(treeOf(ui).join(), /d0.txt/);
  await ui.select("ask files");
  await ui.press(KEYS.right);
  await ui.sees(/sum d17.txt[^]*sum d0.txt → 1/);
});

Deno.test("a fallback reads as a re-route", async () => {
  const plain = { description: "", instructions: "", tools: ["calc"], asks: [], skills: [], budget: {}, retries: 0 };
  const roles: Role[] = [{ ...plain, name: "quick", budget: { steps: 1 }, fallback: "careful" }, {
    ...plain,
    name: "careful",
  }];
  const steps = [call("calc", { expression: "6 * 7" }), call("calc", { expression: "7 * 6" }), handBack];
  const scripts = { agent: [ask("quick", "6 times 7"), handBack], quick: steps, careful: steps };
  await using ui = await openUi({ roles, scripts });
  await ui.run("6 times 7");
  await ui.sees(/MaxStepsReachedError in quick.*\n.*↪ re-routed from quick to careful.*\n.*✓ careful 6 times 7 → 42/);
});

Deno.test("a figure with no source is marked, and said to have none", async () => {
  await using ui = await openUi({ scripts: { agent: [say("It is 99.")] } });
  await ui.run("guess");
  await ui.press(KEYS.tab, KEYS.enter);
  await ui.sees("99  has no source");
});

Deno.test("a replay steps both ways, and ends on the real tree with the real times", async () => {
  await using ui = await openUi();
  await ui.run("what is 2 + 2");
  await ui.run(DEMO);
  const measured = () => ui.lines.filter((line) => line.includes(" tok │")).slice(-5).map((line) => line.slice(2, 60));
  const live = measured();
  await ui.press(KEYS.ctrlR, KEYS.home);
  await ui.sees(/Replay[^]*○ agent add up[^]*paused/);
  await ui.press(KEYS.right, KEYS.right);
  await ui.sees("ask files");
  await ui.press(KEYS.left);
  await ui.sees((text) => !text.includes("ask files"));
  await ui.press(..."++++++++++ ");
  await ui.sees("ended · real time");
  assert.deepEqual(measured(), live);
  await ui.press(KEYS.escape);
  await ui.sees("Run tree");
});
