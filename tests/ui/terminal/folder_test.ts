import assert from "node:assert/strict";
import { join } from "node:path";
import { call } from "../../../runtime/models/scripted.ts";
import { rewordings } from "../../../ui/terminal/task/rewording.ts";
import { KEYS, openUi } from "./rig.ts";
import { ask, handBack } from "../../runtime/loop/rig.ts";
import { standardScripts } from "./scripts.ts";

Deno.test("the folder follows changes from outside, and previews the selected file", async () => {
  await using ui = await openUi();
  Deno.writeTextFileSync(join(ui.dir, "a.txt"), "from an editor");
  await ui.sees("  a.txt");
  await ui.press(KEYS.tab);
  await ui.sees("1  from an editor");
  await ui.press(KEYS.end);
  await ui.sees("╭─ week3.txt");
});

Deno.test("one subagent's change is undone alone, and its mark goes with it", async () => {
  await using ui = await openUi({ files: { "a.txt": "1", "b.txt": "2" } });
  await ui.run("copy a.txt b.txt");
  await ui.sees((text) => text.includes("+ copy-a.txt") && text.includes("+ copy-b.txt"));
  await ui.select("files copy b.txt");
  await ui.press("U");
  await ui.sees(/copy b.txt undone[^]*Undone: removed copy-b.txt/);
  assert.deepEqual(ui.names(), ["a.txt", "b.txt", "copy-a.txt"]);
  assert.doesNotMatch(ui.text, /\+ copy-b.txt/);
  await ui.press("/redo", KEYS.enter);
  await ui.sees("+ copy-b.txt");
  await ui.press("/undo", KEYS.enter);
  await ui.sees("Undone:");
  assert.deepEqual(ui.names(), ["a.txt", "b.txt"]);
});

Deno.test("an existing file offers a free name or a replacement, which shows its diff first", async () => {
  await using ui = await openUi({ files: { "a.txt": "old\n" } });
  await ui.run("save new to a.txt");
  await ui.sees(/Save as a\S+txt.*\n.*Replace a.txt/);
  await ui.press(KEYS.down, KEYS.enter);
  await ui.sees(/Replace a.txt\?[^]*- old.*\n│ \+ new/);
  assert.equal(ui.file("a.txt"), "old\n");
  await ui.press("y");
  await ui.sees("~ a.txt");
  assert.equal(ui.file("a.txt"), "new\n");
});

Deno.test("a delete asks once with the list, and keys meant for the next task do not agree to it", async () => {
  const typed = Promise.withResolvers();
  const scripts = {
    agent: [ask("files", "delete old"), handBack],
    async *files() {
      await typed.promise;
      return handBack(yield call("delete", { path: "old" }));
    },
  };
  await using ui = await openUi({ files: { "old/a.txt": "", "old/b.txt": "" }, scripts });
  await ui.press("delete old", KEYS.enter, "wh");
  typed.resolve(null);
  await ui.sees(/Delete 2 files\?.*\n│ - old\/a.txt.*\n│ - old\/b.txt/);
  await ui.press("y", KEYS.enter);
  await ui.sees("ChangeRejectedError");
  assert.deepEqual(ui.names(), ["old"]);
});

Deno.test("one pick of a file or a column carries the task on", async () => {
  await using ui = await openUi();
  await ui.run("add up week1.txt and wek2.txt");
  await ui.sees("› Use week2.txt");
  await ui.run("");
  await ui.sees("sum(115, 100) → 215");
  await ui.run("total sales.csv");
  await ui.sees("› Use the units column");
  await ui.run("");
  await ui.sees("is 345");
});

Deno.test("a pick takes back what the failed attempt changed, so nothing is done twice", async () => {
  const scripts = {
    ...standardScripts(),
    *files({ task }: { task: string }) {
      yield call("append", { path: "log.txt", content: "seen\n" });
      return handBack(yield call("read", { path: task.split(" ")[1] }));
    },
  };
  await using ui = await openUi({ files: { "log.txt": "", "notes.txt": "hi" }, scripts });
  await ui.run("read nots.txt");
  await ui.run("");
  assert.equal(ui.app.workspace.ended?.status, "done");
  assert.equal(ui.file("log.txt"), "seen\n");
});

Deno.test("a rewording replaces whole words only, and keeps a name as it is", () => {
  const reworded = (task: string, given: string | undefined, option: string, of: "file" | "column" = "file") =>
    rewordings(task, { of, given, options: [option] })[0].task;
  assert.equal(reworded("copy a.txt to data.txt.", "a.txt", "$& b.txt"), 'copy "$& b.txt" to data.txt.');
  assert.equal(reworded("read 'a.txt'", "a.txt", "b c.txt"), "read 'b c.txt'");
  assert.equal(reworded("sum Cost in cost.csv", "cost", "price", "column"), "sum price in cost.csv");
  assert.equal(reworded("total of s.csv?", undefined, "amount", "column"), "total of s.csv, using the amount column?");
});

Deno.test("a free name is for the saving, and the task still reads the file that exists", () => {
  const candidates = { of: "overwrite", given: "a.txt", options: ["a-2.txt"] } as const;
  assert.equal(rewordings('add up a.txt, save to "a.txt"', candidates)[0].task, 'add up a.txt, save to "a-2.txt"');
});
