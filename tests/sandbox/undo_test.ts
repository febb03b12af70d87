import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { DiskJournal } from "../../sandbox/gate/disk_journal.ts";
import { historyOf } from "../../sandbox/gate/history.ts";
import { type Change, SandboxError } from "../../sandbox/mod.ts";
import { by, fixture, journalOf, ON_WINDOWS, picture, readAll, spawn, write } from "./fixture.ts";

const START = {
  "a": "one\r\ntwo",
  "b": new Uint8Array([0, 255, 1]),
  "d/a": "one\r\ntwo",
  "d/.hidden": "",
  "d/e/c": "\ufeffone\n",
};

Deno.test("any sequence of changes is undone, and redone, byte for byte", async () => {
  await using f = fixture(START);
  Deno.mkdirSync(join(f.dir, "d/empty"));
  Deno.chmodSync(join(f.dir, "d/a"), 0o755);
  const sandbox = await f.open();
  const before = picture(f.dir);
  const path = fc.constantFrom("a", "b", "c", "d", "a/b", "d/a", "d/e", "d/e/c", "n/n");
  const text = fc.constantFrom("", "one", "é\n", "one\r\ntwo");
  const change = fc.oneof(
    fc.record({ kind: fc.constant("write"), path, content: text, overwrite: fc.constant(true) }),
    fc.record({ kind: fc.constant("append"), path, content: text }),
    fc.record({ kind: fc.constant("edit"), path, find: fc.constant("one"), replace: text }),
    fc.record({ kind: fc.constantFrom("copy", "move"), from: path, to: path, overwrite: fc.constant(true) }),
    fc.record({ kind: fc.constant("delete"), path }),
  ) as fc.Arbitrary<Change>;
  const batches = fc.array(fc.array(change, { minLength: 1, maxLength: 2 }), { minLength: 4, maxLength: 10 });
  let tasks = 0;
  await fc.assert(
    fc.asyncProperty(batches, async (batches) => {
      const task = `t${tasks++}`;
      let changed = false;
      for (const [n, batch] of batches.entries()) {
        const was = picture(f.dir);
        await sandbox.change(batch, by(`${task}.${n}`)).catch((error) => {
          assert.ok(error instanceof SandboxError, error);
          assert.deepEqual(picture(f.dir), was);
        });
        changed ||= JSON.stringify(picture(f.dir)) !== JSON.stringify(was);
      }
      const after = picture(f.dir);
      await sandbox.undo(task);
      assert.deepEqual(picture(f.dir), before);
      if (!changed) return;
      await sandbox.redo();
      assert.deepEqual(picture(f.dir), after);
      await sandbox.rollBack([task]);
      assert.deepEqual(picture(f.dir), before);
    }),
    { seed: 7, numRuns: 25, endOnFailure: true },
  );
});

Deno.test("undo takes back the last task, or one run with its descendants, from a later process", async () => {
  await using f = fixture();
  const first = await f.open();
  for (const run of ["s", "t", "t.1", "t.1.4", "t.10"]) await first.change([write(run, "")], by(run));
  const sandbox = await f.open();
  const names = async (changed: Promise<{ path: string }[]>) => (await changed).map(({ path }) => path).sort();
  assert.deepEqual(await names(sandbox.undo("t.1")), ["t.1", "t.1.4"]);
  assert.deepEqual(await names(sandbox.undo()), ["t", "t.10"]);
  assert.deepEqual(await sandbox.undo(), [{ path: "s", effect: "removed", run: "s" }]);
  assert.deepEqual(await sandbox.undo(), []);
  for (const expected of [["s"], ["t", "t.10"], ["t.1", "t.1.4"], []]) {
    assert.deepEqual(await names(sandbox.redo()), expected);
  }
});

Deno.test("undo and redo refuse, name the file and touch nothing if it has changed since", async () => {
  await using f = fixture({ "m.txt": "moved" });
  const sandbox = await f.open();
  await sandbox.change([write("a.txt", "a")], by("t"));
  await sandbox.change([{ kind: "move", from: "m.txt", to: "n.txt", overwrite: false }], by("t"));
  f.put("a.txt", "mine");
  await assert.rejects(sandbox.undo(), { name: "FileChangedError", message: "Cannot undo: a.txt has changed since" });
  f.put("a.txt", "a");
  Deno.removeSync(join(f.dir, "n.txt"));
  await assert.rejects(sandbox.undo(), /n.txt has changed since/);
  f.put("n.txt", "moved");
  await sandbox.undo();
  f.put("n.txt", "mine");
  await assert.rejects(sandbox.redo(), /Cannot redo: n.txt/);
  assert.deepEqual((await sandbox.list()).paths, ["m.txt", "n.txt"]);
});

Deno.test("a change to a private file that was allowed can be undone without that leave", async () => {
  await using f = fixture({ ".env": "old" });
  await (await f.open({ allowPrivate: [".env"] })).change([write(".env", "new", true)], by("t"));
  await (await f.open({ limits: "strict" })).undo();
  assert.equal(f.text(".env"), "old");
});

Deno.test("a roll-back leaves nothing to redo", async () => {
  await using f = fixture();
  const sandbox = await f.open();
  await sandbox.change([write("a.txt", "a")], by("t"));
  await sandbox.rollBack(["t"]);
  assert.deepEqual([await sandbox.redo(), picture(f.dir)], [[], {}]);
});

Deno.test("a move and an append keep no copy of the file", async () => {
  await using f = fixture({ "a.log": "old\n" });
  const sandbox = await f.open();
  await sandbox.change([{ kind: "move", from: "a.log", to: "b.log", overwrite: false }], by("t"));
  await sandbox.change([{ kind: "append", path: "b.log", content: "new" }], by("t"));
  assert.deepEqual(picture(join(journalOf(f.home), "kept")), {});
});

Deno.test({ name: "after kill -9 each file is whole, and undo restores the folder", ignore: ON_WINDOWS }, async () => {
  await using f = fixture({ "a.txt": "x".repeat(300_000) });
  const before = picture(f.dir);
  const sandbox = await f.open();
  for (const delay of [0, 9, 23]) {
    const child = spawn("other_process.ts", f.dir, f.home, `t${delay}`, "churn");
    for await (const _ of child.stdout) break;
    await new Promise((resolve) => setTimeout(resolve, delay));
    child.kill("SIGKILL");
    await child.status;
    for (const path of ["a.txt", "sub/b.txt"]) assert.equal(f.text(path), f.text(path)[0].repeat(300_000));
    await sandbox.undo();
    assert.deepEqual(picture(f.dir), before);
  }
});

Deno.test("a torn last line is ignored, but damage and a later format are refused", async () => {
  await using f = fixture({ "a.txt": "old" });
  const sandbox = await f.open();
  await sandbox.change([write("a.txt", "new", true)], by("t"));
  const journal = journalOf(f.home);
  Deno.writeTextFileSync(join(journal, "log.jsonl"), '{"kind":"cha', { append: true });
  await sandbox.change([write("b.txt", "")], by("u"));
  await sandbox.undo();
  for (const { name } of Deno.readDirSync(join(journal, "kept"))) {
    Deno.writeTextFileSync(join(journal, "kept", name), "odd");
  }
  await assert.rejects(sandbox.undo(), /copy of a.txt is damaged/);
  Deno.writeTextFileSync(join(journal, "log.jsonl"), "nonsense\n", { append: true });
  await assert.rejects(sandbox.undo(), /damaged at .*log.jsonl, line \d/);
  Deno.writeTextFileSync(join(journal, "folder.json"), '{"version":2}');
  await assert.rejects(sandbox.change([write("c.txt", "")], by("v")), /format 2/);
  assert.deepEqual(Object.keys(picture(f.dir)), ["a.txt"]);
  assert.equal(f.text("a.txt"), "new");
});

Deno.test("with a home that cannot be written, reading works and a change is refused", async () => {
  await using f = fixture({ "a.txt": "old" });
  f.put("../home", "a file, in the way");
  const sandbox = await f.open();
  await assert.rejects(sandbox.change([write("a.txt", "new", true)], by("t")), {
    name: "StorageError",
    message: /undo journal/,
  });
  assert.deepEqual([await sandbox.rollBack(["t"]), await readAll(sandbox, "a.txt")], [[], "old"]);
});

Deno.test("old tasks are pruned by size and age, and a change too large to journal is refused", async () => {
  await using f = fixture();
  const read = () => Promise.resolve(new Uint8Array(4000));
  const journal = new DiskJournal({ home: f.home, root: f.dir, read, maxBytes: 10_000 });
  const add = async (task: string, time = Date.now()) => {
    const entry = { id: crypto.randomUUID(), time, ...by(task), files: [], folders: [] };
    await journal.makeRoom(4000, task);
    await journal.append({ kind: "change", entry });
    await journal.keep(entry, [{ key: "k", path: "a", start: 0, size: 4000 }]);
  };
  const tasks = async () => historyOf(await journal.records()).map(({ entry }) => entry.task);
  await journal.lock();
  for (const task of ["a", "b", "c"]) await add(task);
  await assert.rejects(journal.makeRoom(7000, "c"), { name: "LimitExceededError" });
  assert.deepEqual(await tasks(), ["b", "c"]);
  await add("old", Date.now() - 31 * 86_400_000);
  Deno.removeSync(join(journalOf(f.home), "pruned"));
  await journal.makeRoom(0, "d");
  assert.deepEqual(await tasks(), ["c"]);
  assert.equal([...Deno.readDirSync(join(journalOf(f.home), "kept"))].length, 1);
  journal.unlock();

  const abandoned = journalOf(f.home);
  for (const path of [join(abandoned, "lock"), join(f.home, "undo/pruned")]) Deno.utimeSync(path, 1000, 1000);
  await (await f.open({ dir: Deno.makeTempDirSync({ dir: f.base }) })).change([write("a", "")], by("t"));
  assert.throws(() => Deno.statSync(abandoned), Deno.errors.NotFound);
});

Deno.test("one run is not undone alone once a later run has moved or deleted the file that it made", async () => {
  await using f = fixture();
  const sandbox = await f.open();
  await sandbox.change([write("a.txt", "a")], by("t.1"));
  await sandbox.change([{ kind: "move", from: "a.txt", to: "b.txt", overwrite: false }], by("t.2"));
  await assert.rejects(sandbox.undo("t.1"), { message: "Cannot undo: a.txt has changed since" });
  await sandbox.undo();
  assert.deepEqual(picture(f.dir), {});
});

Deno.test("undo touches nothing if a file stands where a folder must come back", async () => {
  await using f = fixture({ "d/e/a.txt": "a" });
  const sandbox = await f.open();
  await sandbox.change([{ kind: "delete", path: "d/e/a.txt" }], by("t"));
  await sandbox.change([write("b.txt", "b")], by("t"));
  Deno.removeSync(join(f.dir, "d"), { recursive: true });
  f.put("d", "mine");
  const before = picture(f.dir);
  await assert.rejects(sandbox.undo(), { message: "Cannot undo: d has changed since" });
  assert.deepEqual(picture(f.dir), before);
});
