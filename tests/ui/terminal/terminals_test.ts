import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { openBough } from "../../../runtime/bough.ts";
import { say, scriptedModel } from "../../../runtime/models/scripted.ts";
import { starterFiles } from "../../../ui/starter/mod.ts";
import type { Emulator } from "../../../ui/terminal/offscreen/emulator.ts";
import { launch } from "../../../ui/terminal/offscreen/launch.ts";
import { clipMiddle, fit, span, widthOf, wrap } from "../../../ui/terminal/text/line.ts";
import { DEMO, KEYS, openUi, temporaryFolder } from "./rig.ts";
import { standardScripts } from "./scripts.ts";

/** The header is on top, and every row between it and the hints ends in a border, in the last column. */
function isWhole({ terminal: { buffer: { active }, cols, rows }, lines }: Emulator): boolean {
  const edges = Array.from({ length: rows - 2 }, (_, row) => active.getLine(row + 1)!.getCell(cols - 1)!.getChars());
  return lines[0].startsWith("  bough") && edges.every((edge) => /[│╮╯]/.test(edge));
}

function assertRestored(screen: Emulator) {
  assert.equal(screen.terminal.buffer.active.type, "normal");
  assert.equal(screen.terminal.modes.bracketedPasteMode, false);
  assert.equal(screen.isRaw, false);
  assert.ok(screen.written.lastIndexOf("\x1b[?25h") > screen.written.lastIndexOf("\x1b[?25l"));
}

Deno.test("a tree taller than the terminal never wipes the scrollback, at any size", async () => {
  const files = Object.fromEntries(Array.from({ length: 8 }, (_, day) => [`d${day}.txt`, "1"]));
  await using ui = await openUi({ files, size: [80, 20] });
  await ui.run("add up *.txt");
  await ui.run("add up d*.txt");
  await ui.press(KEYS.tab, KEYS.home);
  assert.ok(isWhole(ui));
  for (const [columns, rows] of [[200, 50], [40, 12], [30, 10], [120, 30], [80, 24]]) {
    ui.resize(columns, rows);
    await ui.sees(() => isWhole(ui));
  }
  ui.resize(20, 5);
  await ui.sees("small");
  assert.ok(!ui.written.includes("\x1b[3J") && !ui.written.includes("\x1b[2J"));
  await ui.press(KEYS.ctrlC);
  await ui.shown;
  assertRestored(ui);
});

Deno.test("wide characters leave the borders where they are", async () => {
  await using ui = await openUi({
    files: { "売上の一覧と合計の表.txt": "日本語のテキスト".repeat(20) },
    size: [120, 24],
  });
  await ui.run("read 売上の一覧と合計の表.txt");
  await ui.press("全角".repeat(50));
  await ui.sees("日本語");
  assert.ok(isWhole(ui));
});

Deno.test("any text is fitted, clipped and wrapped to its width", () => {
  const texts = fc.array(fc.constantFrom("a", " ", "日", "🎉", "👩‍👩‍👧", "é", "\x1b[2J", "\t", "\n", "word"), {
    maxLength: 30,
  });
  const property = fc.property(texts, fc.integer({ min: 2, max: 30 }), (parts, width) => {
    const text = parts.join("");
    assert.equal(widthOf(fit([span(text), span(text)], width, [span("end")])), width);
    assert.ok(widthOf([clipMiddle(span(text), width)]) <= width);
    for (const line of wrap(text, width)) assert.ok(widthOf(line) <= width);
  });
  fc.assert(property, { seed: 1 });
});

Deno.test("escape sequences in a name, a file and a model's text are shown, never obeyed", async () => {
  const title = "\x1b]0;new\x07";
  const files = { "a.txt": `${title}\x1b[2J` };
  await using ui = await openUi({ files, scripts: { agent: [say(`Said ${title}`)] }, size: [160, 24] });
  Deno.writeTextFileSync(join(ui.dir, "b\x1b[2J.txt"), "");
  await ui.run(`\x1b[200~typed ${title}\x1b[201~`);
  await ui.app.workspace.folder.refresh();
  for (const text of ["typed \\x1b]0;new\\x07", "Said \\x1b]0;", "1  \\x1b]0;new\\x07\\x1b[2J"]) await ui.sees(text);
  assert.ok(!ui.written.includes("\x1b]") && !ui.written.includes("\x1b[2J"));
});

Deno.test("without colour, states still differ by glyph", async () => {
  await using ui = await openUi({ colour: false, size: [80, 30] });
  await ui.run("add up week1.txt and week9.txt");
  await ui.sees(/✓ files sum week1.txt[^]*✗ files sum week9.txt/);
  assert.ok(!ui.written.split("\x1b[").some((code) => /^3[0-8][;m]/.test(code)));
});

Deno.test("the terminal is restored after a crash while drawing", async () => {
  await using ui = await openUi();
  ui.app.taskBox.draw = () => {
    throw new Error("broken");
  };
  ui.send("a");
  await assert.rejects(ui.shown, /broken/);
  assertRestored(ui);
});

Deno.test("bough replay plays a saved session, restores the terminal on a signal, and is plain on a dumb one", async () => {
  using home = temporaryFolder();
  const env = { BOUGH_HOME: home.path, BOUGH_CONFIG: join(home.path, "config") };
  {
    const model = scriptedModel(standardScripts());
    await using bough = await openBough({
      home: home.path,
      configDir: env.BOUGH_CONFIG,
      files: starterFiles(),
      model,
      save: true,
    });
    await bough.start(DEMO).result;
  }
  const [live, dumb] = [launch(["replay"], env), launch(["replay", "last"], { ...env, TERM: "dumb" })];
  await live.screen.sees("Replay");
  await live.send(KEYS.end);
  await live.screen.sees(/→ 347[^]*ended/);
  live.child.kill("SIGTERM");
  assert.equal((await live.exited).code, 0);
  await live.screen.sees((text) => !text.includes("Replay"));
  assertRestored(live.screen);
  assert.equal((await dumb.exited).code, 0);
  assert.match(dumb.screen.written, /is 347/);
  assert.ok(!dumb.screen.written.includes("\x1b"));
});
