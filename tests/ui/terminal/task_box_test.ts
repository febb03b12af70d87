import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { sessionIds } from "../../../runtime/saved_sessions.ts";
import { launch } from "../../../ui/terminal/offscreen/launch.ts";
import { DEMO, KEYS, openUi, temporaryFolder } from "./rig.ts";
import { standardScripts } from "./scripts.ts";

Deno.test("a paste of three lines does not submit, bracketed or not", async () => {
  await using ui = await openUi();
  for (const paste of ["\x1b[200~one\rtwo\r\nthree\r\x1b[201~", "one\rtwo\rthree"]) {
    await ui.press(paste);
    await ui.sees(/› one +│\n│ {3}two +│\n│ {3}three/);
    await ui.press(KEYS.ctrlC);
    await ui.sees("Type a task");
  }
  assert.equal(ui.app.workspace.tree.roots.length, 0);
});

Deno.test("the usual keys edit, by grapheme and by word, and the cursor follows", async () => {
  await using ui = await openUi();
  await ui.press(
    "one 日本 👩‍👩‍👧",
    KEYS.backspace,
    "two",
    "\x17",
    "\x01",
    "\x19",
    " ",
    "\x1bf",
    "\x05",
    KEYS.left,
    KEYS.left,
  );
  await ui.sees("› two one 日本 ");
  assert.equal(ui.app.taskBox.editor.text, "two one 日本 ");
  await ui.sees(() => ui.terminal.buffer.active.cursorX === "│ › two one 日".length + 1);
  assert.equal(ui.terminal.buffer.active.cursorY, 21);
});

Deno.test("Tab completes a file name, and offers the files if several fit", async () => {
  await using ui = await openUi();
  await ui.press("add no", KEYS.tab, " w", KEYS.tab);
  await ui.sees(/Files[^]*week3.txt[^]*› add notes.txt week /);
  await ui.press(KEYS.down, KEYS.enter);
  await ui.sees("› add notes.txt week2.txt");
});

Deno.test("a task typed during a run waits its turn, and Ctrl-C cancels without quitting", async () => {
  const hold = Promise.withResolvers();
  await using ui = await openUi({
    scripts: standardScripts({ "week1.txt": hold.promise, "notes.txt": new Promise(() => {}) }),
  });
  await ui.press(DEMO, KEYS.enter, "what is 6 * 7", KEYS.enter, "read notes.txt", KEYS.enter);
  await ui.sees(/Queued \(2\).*\n│ ○ what is 6 \* 7/);
  hold.resolve(null);
  await ui.sees(/42[^]*Looking at notes.txt/);
  await ui.press(KEYS.ctrlC);
  await ui.sees(/⊘ agent read notes.txt[^]*Type a task/);
});

Deno.test("slash commands choose a role, explain a mistake, and start a fresh folder", async () => {
  await using ui = await openUi();
  await ui.press("/role nobody", KEYS.enter);
  await ui.sees(/! .*nobody/);
  await ui.press("/nope", KEYS.enter);
  await ui.sees("There is no command /nope");
  await ui.press(KEYS.ctrlC, "/he", KEYS.enter);
  await ui.sees("Replay the last task");
  await ui.press(KEYS.escape, "/model no-such-folder", KEYS.enter);
  await ui.sees(/! .*no-such-folder/s);
  await ui.press("/role math", KEYS.enter);
  await ui.sees("math · scripted");
  await ui.run("6 * 7");
  await ui.sees("✓ math 6 * 7");
  await ui.press("/new", KEYS.enter);
  await ui.sees("Examples");
  assert.notEqual(ui.app.workspace.bough.dir, ui.dir);
  await ui.press("/quit", KEYS.enter);
  await ui.shown;
});

Deno.test("a later launch has the history, and resumes a session", async () => {
  using home = temporaryFolder();
  using folder = temporaryFolder();
  {
    await using ui = await openUi({ home: home.path, dir: folder.path, save: true });
    await ui.run("what is 6 * 7");
  }
  assert.equal(statSync(join(home.path, "history.json")).mode & 0o077, 0);
  await using ui = await openUi({ home: home.path, save: true });
  await ui.press(KEYS.up);
  await ui.sees("› what is 6 * 7");
  await ui.press(KEYS.ctrlC, "/sessions", KEYS.enter);
  await ui.sees(/Resume a session.*\n.*what is 6 \* 7/);
  await ui.press(KEYS.enter);
  await ui.sees("calc 6 * 7 = 42");
  assert.equal(ui.app.workspace.bough.dir, folder.path);
});

Deno.test("a session whose scratch folder was removed goes on in a new one, which is tidied in turn", async () => {
  await using ui = await openUi({ save: true });
  await ui.press("/new", KEYS.enter);
  await ui.sees(() => ui.app.workspace.bough.dir !== ui.dir);
  await ui.run("what is 6 * 7");
  const { dir, sessionId } = ui.app.workspace.bough;
  await ui.press("/new", KEYS.enter);
  await ui.sees(() => !existsSync(dir));
  await ui.press(`/sessions ${sessionId}`, KEYS.enter);
  await ui.sees(/6 \* 7 = 42[^]*is gone/);
  await ui.run(DEMO);
  await ui.sees("→ 347");
  await ui.app.close();
  assert.ok(!existsSync(ui.app.workspace.bough.dir));
});

Deno.test("a missing API key is asked for until it is given, used, and never drawn", async () => {
  const keys: (string | null)[] = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    keys.push(request.headers.get("authorization"));
    return Response.json({ error: { message: "refused" } }, { status: 400 });
  });
  using home = temporaryFolder();
  const { screen, send, exited } = launch(
    ["--scratch", "--model", "openai:test", "--base-url", `http://127.0.0.1:${server.addr.port}`],
    { BOUGH_HOME: home.path, BOUGH_CONFIG: home.path, OPENAI_API_KEY: "" },
  );
  await screen.sees("OPENAI_API_KEY is not set");
  await send(KEYS.escape);
  await screen.sees("No key was given");
  await send(KEYS.enter);
  await screen.sees("OPENAI_API_KEY is not set");
  await send("\x1b[200~made-up-key\x1b[201~");
  await screen.sees("› •••••••••••");
  await send(KEYS.enter);
  await screen.sees(/refused[^]*Type a task/);
  await send(KEYS.ctrlC);
  assert.equal((await exited).code, 0);
  assert.equal(keys.at(-1), "Bearer made-up-key");
  assert.doesNotMatch(screen.written, /made-up-key/);
});

Deno.test("Tab completes a command without running it", async () => {
  await using ui = await openUi();
  await ui.press("/q", KEYS.tab);
  assert.equal(ui.app.taskBox.editor.text, "/quit");
  await ui.press(KEYS.ctrlC, "/ro", KEYS.tab, "math", KEYS.enter);
  await ui.sees("Tasks now go to math");
});

Deno.test("Ctrl-C clears a draft before it quits, whichever pane has the keys", async () => {
  await using ui = await openUi();
  await ui.press("a draft", KEYS.shiftTab, KEYS.ctrlC);
  assert.deepEqual([ui.app.focus, ui.app.taskBox.editor.text], ["folder", ""]);
  await ui.press(KEYS.ctrlC);
  await ui.shown;
});

Deno.test("resuming the session that is open leaves its scratch folder in place", async () => {
  await using ui = await openUi({ save: true });
  await ui.press("/new", KEYS.enter);
  await ui.sees(() => ui.app.workspace.bough.dir !== ui.dir);
  await ui.run("what is 6 * 7");
  await ui.sees(() => sessionIds(ui.app.home).length > 0);
  await ui.press("/sessions last", KEYS.enter);
  await ui.sees("This is the session");
  assert.ok(existsSync(ui.app.workspace.bough.dir));
});
