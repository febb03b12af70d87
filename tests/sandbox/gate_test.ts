import assert from "node:assert/strict";
import { join } from "node:path";
import { rulesOf } from "../../sandbox/assemble.ts";
import { folderOver } from "../../sandbox/folder/folder.ts";
import { Overlay } from "../../sandbox/folder/overlay.ts";
import { Gate } from "../../sandbox/gate/gate.ts";
import { type Change, type Confirmation, memorySandbox, SandboxError } from "../../sandbox/mod.ts";
import { by, fixture, ON_WINDOWS, picture, readAll, spawn, write } from "./fixture.ts";

Deno.test("a plain write never replaces a file, and offers a free name", async () => {
  const files = { "a.txt": "old", "a-2.txt": "" };
  await assert.rejects(memorySandbox(files).change([write("a.txt", "new")], by("t")), {
    name: "FileExistsError",
    candidates: { of: "overwrite", given: "a.txt", options: ["a-3.txt"] },
  });
  const changed = await memorySandbox(files, { overwrite: true }).change([write("a.txt", "new")], by("t"));
  assert.deepEqual(changed, [{ path: "a.txt", effect: "changed", run: "t" }]);
});

Deno.test("replacing and deleting are confirmed, and a refusal changes nothing", async () => {
  const asked: Confirmation[] = [];
  const confirm = (confirmation: Confirmation) => Promise.resolve(asked.push(confirmation) > 2);
  const sandbox = memorySandbox({ "a.txt": "old", "d/b.txt": "" }, { confirm });
  await assert.rejects(sandbox.change([write("a.txt", "new", true)], by("t")), { name: "ChangeRejectedError" });
  await assert.rejects(sandbox.change([{ kind: "delete", path: "d" }], by("t")), { name: "ChangeRejectedError" });
  await sandbox.change([write("c.txt", "", true), { kind: "move", from: "d", to: "e", overwrite: true }], by("t"));
  assert.deepEqual(asked, [
    { kind: "overwrite", path: "a.txt", before: { text: "old", whole: true }, after: { text: "new", whole: true } },
    { kind: "delete", paths: ["d/b.txt"] },
  ]);
  assert.deepEqual(sandbox.snapshot(), { "a.txt": "old", "c.txt": "", "e/b.txt": "" });
});

Deno.test("a file that changes while the user is asked is not replaced", async () => {
  await using f = fixture({ "a.txt": "old" });
  const sandbox = await f.open({ confirm: () => Promise.resolve(f.put("a.txt", "edited meanwhile")).then(() => true) });
  await assert.rejects(sandbox.change([write("a.txt", "new", true)], by("t")), { name: "FileChangedError" });
  assert.equal(f.text("a.txt"), "edited meanwhile");
});

Deno.test("cancelling ends a wait for an answer or for a turn, and later changes go through", async () => {
  const sandbox = memorySandbox({ "a.txt": "" }, { confirm: () => new Promise(() => {}) });
  const [asking, waiting] = [new AbortController(), new AbortController()];
  const first = sandbox.change([{ kind: "delete", path: "a.txt" }], by("t.1"), asking.signal);
  const second = sandbox.change([write("b.txt", "")], by("t.2"), waiting.signal);
  const third = sandbox.change([write("c.txt", "")], by("t.3"));
  waiting.abort();
  await assert.rejects(second, { name: "AbortError" });
  asking.abort();
  await assert.rejects(first, { name: "AbortError" });
  await third;
  assert.deepEqual(Object.keys(sandbox.snapshot()), ["a.txt", "c.txt"]);
});

Deno.test("a change that fails half way is taken back whole", async () => {
  const store = new class extends Overlay {
    override remove(path: string) {
      if (path === "b.txt") throw new SandboxError("StorageError", "stuck");
      super.remove(path);
    }
  }();
  for (const path of ["a.txt", "b.txt"]) store.put(path, new TextEncoder().encode(path));
  const { reading, changing } = folderOver(store, rulesOf({}));
  const changes: Change[] = [write("d/c.txt", ""), { kind: "delete", path: "a.txt" }, {
    kind: "delete",
    path: "b.txt",
  }];
  await assert.rejects(new Gate({ folder: changing }, {}).change(changes, by("t")), /stuck/);
  assert.deepEqual(await reading.kinds(["a.txt", "b.txt", "d"]), ["file", "file", "missing"]);
});

Deno.test("subagents that write one file at once lose no write", async () => {
  await using f = fixture();
  const sandbox = await f.open();
  const lines = Array.from({ length: 20 }, (_, n) => `line ${n}`);
  await Promise.all(lines.map((content, n) => sandbox.change([{ kind: "append", path: "a", content }], by(`t.${n}`))));
  assert.equal(f.text("a"), lines.join("\n"));
  const writes = await Promise.allSettled(lines.map((line) => sandbox.change([write("b", line)], by("t"))));
  assert.equal(writes.filter(({ status }) => status === "fulfilled").length, 1);
});

Deno.test({ name: "processes in one folder lose no write, with one home or two", ignore: ON_WINDOWS }, async () => {
  await using f = fixture();
  const homes = { x: f.home, y: f.home, z: `${f.home}2` };
  const children = Object.entries(homes).map(([task, home]) => spawn("other_process.ts", f.dir, home, task, "append"));
  for (const child of children) assert.ok((await child.output()).success);
  assert.equal(new Set(f.text("log.txt").trim().split("\n")).size, 45);
});

Deno.test("a dry run is seen by later reads, rolls back, and leaves the disk alone", async () => {
  const large = "line\n".repeat(300_000);
  await using f = fixture({ "a.txt": "old", "d/large.txt": large });
  const before = picture(f.base);
  const sandbox = await f.open({ dryRun: true, confirm: () => Promise.resolve(false) });
  await sandbox.change([write("a.txt", "new", true), { kind: "move", from: "d", to: "e", overwrite: false }], by("t"));
  await sandbox.change([{ kind: "append", path: "e/large.txt", content: "end" }], by("t"));
  assert.deepEqual((await sandbox.list()).paths, ["a.txt", "e/large.txt"]);
  assert.equal(await readAll(sandbox, "e/large.txt"), `${large}end`);
  await sandbox.rollBack(["t"]);
  assert.deepEqual([await readAll(sandbox, "a.txt"), await readAll(sandbox, "d/large.txt")], ["old", large]);
  assert.deepEqual(picture(f.base), before);
});

Deno.test("a read-only sandbox and a read-only file refuse by type", async () => {
  await using f = fixture({ "a.txt": "old" });
  await assert.rejects((await f.open({ readOnly: true })).change([write("b", "")], by("t")), /read-only/);
  Deno.chmodSync(join(f.dir, "a.txt"), 0o444);
  await assert.rejects((await f.open()).change([write("a.txt", "", true)], by("t")), {
    name: "StorageError",
    message: "a.txt is read-only",
  });
});

Deno.test("a reference to a file that has changed is a fault", async () => {
  await using f = fixture({ "a.txt": "1" });
  const sandbox = await f.open();
  const content = await sandbox.open("a.txt");
  f.put("a.txt", "12");
  const changed = { name: "FileChangedError" };
  await assert.rejects(sandbox.text(content, { limit: 9 }), changed);
  await assert.rejects(sandbox.query(content, { stat: "sum" }), changed);
  await assert.rejects(sandbox.change([{ kind: "write", path: "b", content, overwrite: false }], by("t")), changed);
  assert.deepEqual((await sandbox.query(await sandbox.open("a.txt"), { stat: "sum" })).data, {
    kind: "number",
    digits: "12",
  });
});

Deno.test("closing abandons a long query, and a short call is answered meanwhile", async () => {
  await using f = fixture({ "long.txt": "1\n".repeat(20_000_000) });
  const sandbox = await f.open();
  const query = sandbox.query(await sandbox.open("long.txt"), { stat: "sum" });
  const abandoned = assert.rejects(query, /closed/);
  assert.deepEqual(await sandbox.kinds(["long.txt"]), ["file"]);
  await sandbox.close();
  await abandoned;
});
