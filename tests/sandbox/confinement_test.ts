import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { Host } from "../../sandbox/host/host.ts";
import { type Change, memorySandbox, openSandbox, SandboxError } from "../../sandbox/mod.ts";
import { by, fixture, ON_WINDOWS, picture, readAll, write } from "./fixture.ts";

const DENIED = { name: "AccessDeniedError" };
const UNGUARDED = new URL("./unguarded_worker.ts", import.meta.url);

Deno.test({ name: "links are neither read, written through, listed nor searched", ignore: ON_WINDOWS }, async () => {
  await using f = fixture({ "a.txt": "mine" });
  f.put("../outside/secret.txt", "secret");
  Deno.symlinkSync("../outside", join(f.dir, "linked"));
  Deno.symlinkSync("../outside/new.txt", join(f.dir, "dangling.txt"));
  Deno.linkSync(join(f.base, "outside/secret.txt"), join(f.dir, "hard.txt"));
  const before = picture(join(f.base, "outside"));
  const sandbox = await f.open();
  for (const path of ["linked/secret.txt", "linked/new.txt", "dangling.txt", "hard.txt"]) {
    await assert.rejects(sandbox.open(path), DENIED);
    await assert.rejects(sandbox.change([write(path, "x", true)], by("t")), DENIED);
    await assert.rejects(sandbox.change([{ kind: "move", from: "a.txt", to: path, overwrite: true }], by("t")), DENIED);
  }
  await assert.rejects(sandbox.list("linked/*"), DENIED);
  assert.deepEqual(await sandbox.search("secret"), { matches: [], skipped: ["hard.txt", "dangling.txt", "linked"] });
  assert.deepEqual(picture(join(f.base, "outside")), before);
});

Deno.test({ name: "a pipe is refused rather than waited on", ignore: ON_WINDOWS }, async () => {
  await using f = fixture();
  await new Deno.Command("mkfifo", { args: [join(f.dir, "pipe")] }).output();
  await assert.rejects((await f.open()).open("pipe"), /pipe, a socket or a device/);
});

Deno.test({ name: "no path string reaches outside", ignore: ON_WINDOWS }, async () => {
  await using f = fixture({ "sub/a.txt": "mine" });
  f.put("../outside/secret.txt", "secret");
  Deno.symlinkSync("../outside", join(f.dir, "link"));
  const sandbox = await f.open({ home: undefined });
  const outside = () => Object.entries(picture(f.base)).filter(([path]) => !path.startsWith("my, folder/"));
  const before = outside();
  const part = fc.oneof(
    {
      arbitrary: fc.constantFrom("..", ".", "", "sub", "link", "outside", "secret.txt", "**", "{..,x}", f.base),
      weight: 6,
    },
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const paths = fc.tuple(fc.array(part, { maxLength: 5 }), fc.constantFrom("/", "/", "\\", "//"));
  const refusal = (error: unknown) => {
    // The first layer must stop it by itself, and with a typed fault.
    assert.ok(error instanceof SandboxError && !error.message.includes("Deno's"), String(error));
  };
  await fc.assert(
    fc.asyncProperty(paths.map(([parts, separator]) => parts.join(separator)), async (path) => {
      assert.notEqual(await readAll(sandbox, path).catch(refusal), "secret");
      assert.deepEqual((await sandbox.search("secret", path).catch(refusal))?.matches ?? [], []);
      const changes: Change[] = [write(path, "x", true), { kind: "delete", path }];
      for (const change of changes) await sandbox.change([change], by("t")).catch(refusal);
      assert.deepEqual(outside(), before);
    }),
    { seed: 3, numRuns: 150 },
  );
});

for (const except of [undefined, "state"]) {
  const where = except ? "a process" : "a Worker";

  Deno.test(`with the first layer off, Deno alone confines ${where}`, async () => {
    await using f = fixture({ "a.txt": "", "state/x": "" });
    f.put("../secret.txt", "secret");
    const host = new Host(UNGUARDED, { root: f.dir, write: true, except });
    try {
      assert.equal(await host.call("stat", f.dir, "a.txt"), "file");
      await host.call("write", f.dir, "b.txt");
      for (const path of ["../secret.txt", ...except ? [`${except}/x`] : []]) {
        await assert.rejects(host.call("stat", f.dir, path), /Deno's permissions refuse/);
        await assert.rejects(host.call("write", f.dir, path), /Deno's permissions refuse/);
      }
      assert.deepEqual([f.text("../secret.txt"), f.text("state/x"), f.text("b.txt")], ["secret", "", "x"]);
    } finally {
      await host.close();
    }
  });

  Deno.test(`when ${where} dies, its calls fail by type and the next call starts another`, async () => {
    await using f = fixture({ "a.txt": "" });
    const host = new Host(UNGUARDED, { root: f.dir, write: false, except });
    await assert.rejects(host.call("crash"), { name: "WorkerDiedError", message: /boom/ });
    assert.equal(await host.call("stat", f.dir, "a.txt"), "file");
    await host.close();
    await assert.rejects(host.call("stat", f.dir, "a.txt"), /closed/);
  });
}

Deno.test("the Worker holds the folder and nothing else, and only to read if nothing may change", async () => {
  await using f = fixture();
  for (const options of [{}, { readOnly: true }, { dryRun: true }]) {
    const names = options.readOnly || options.dryRun ? ["read"] : ["read", "write"];
    const granted = (await (await f.open(options)).permissions()).filter(({ state }) => state === "granted");
    assert.deepEqual(granted, names.map((name) => ({ name, path: f.dir, state: "granted" })));
  }
});

Deno.test("a home inside the folder is denied by both layers, and undo still works", async () => {
  await using f = fixture({ "a.txt": "old", "state/other.txt": "" });
  const home = join(f.dir, "state/bough");
  const sandbox = await f.open({ home, allowPrivate: ["state"] });
  await sandbox.change([write("a.txt", "new", true)], by("t"));
  assert.deepEqual(await sandbox.list(), { paths: ["a.txt", "state/other.txt"], skipped: ["state/bough/"] });
  await assert.rejects(sandbox.change([write("state/Bough/x", "")], by("t")), /belongs to Bough/);
  await assert.rejects(sandbox.change([{ kind: "delete", path: "state" }], by("t")), /belongs to Bough/);
  const states = (await sandbox.permissions()).filter(({ path }) => path === home).map(({ state }) => state);
  assert.deepEqual(states, ["denied", "denied"]);
  await sandbox.undo();
  assert.equal(f.text("a.txt"), "old");
  for (const home of [f.dir, join(f.dir, "a, b")]) await assert.rejects(f.open({ home }), DENIED);
});

Deno.test(
  { name: "a folder reached through a link works, and a missing one is named", ignore: ON_WINDOWS },
  async () => {
    await using f = fixture({ "a.txt": "here" });
    Deno.symlinkSync(f.dir, join(f.base, "shortcut"));
    const sandbox = await f.open({ dir: join(f.base, "shortcut") });
    assert.deepEqual([sandbox.root, await readAll(sandbox, "a.txt")], [f.dir, "here"]);
    await assert.rejects(openSandbox({ dir: join(f.base, "nowhere") }), /nowhere: it does not exist/);
  },
);

Deno.test("private files are neither read nor written unless allowed", async () => {
  const files = { ".env.local": "k", ".git/config": "k", "app/server.PEM": "k", ".agents/x.md": "k", "id_rsa": "k" };
  const sandbox = memorySandbox({ ...files, "a.txt": "" });
  for (const path of [...Object.keys(files), ".GIT/hooks/new"]) {
    await assert.rejects(sandbox.open(path), /is private/);
    await assert.rejects(sandbox.change([{ kind: "copy", from: "a.txt", to: path, overwrite: true }], by("t")), DENIED);
  }
  await assert.rejects(sandbox.change([{ kind: "copy", from: "app", to: "b", overwrite: false }], by("t")), DENIED);
  assert.deepEqual((await sandbox.search("k")).matches, []);
  const allowed = memorySandbox(files, { allowPrivate: [".env.local", "./.git/"] });
  assert.deepEqual(await allowed.kinds([".env.local", ".git/config", "id_rsa"]), ["file", "file", "missing"]);
});

Deno.test("a further private path is denied", async () => {
  await using f = fixture({ "roles/a.md": "" });
  const sandbox = await f.open({ privatePaths: [join(f.dir, "roles"), f.base] });
  await assert.rejects(sandbox.change([write("roles/b.md", "")], by("t")), /roles is private/);
});

Deno.test("a sub-folder's sandbox sees only that folder, and rolls back without a home", async () => {
  await using f = fixture({ "task1/a.txt": "one", "task2/a.txt": "two" });
  const before = picture(f.dir);
  const parent = await f.open({ home: undefined, limits: "strict" });
  const [first, second] = [parent.within("task1"), parent.within("task2")];
  await assert.rejects(first.open("../task2/a.txt"), DENIED);
  await assert.rejects(parent.within("..").list(), DENIED);
  await Promise.all([first, second].map((sandbox) => sandbox.change([write("a.txt", "new", true)], by("t"))));
  await first.rollBack(["t"]);
  assert.deepEqual([f.text("task1/a.txt"), f.text("task2/a.txt")], ["one", "new"]);
  await second.rollBack(["t"]);
  assert.deepEqual(picture(f.dir), before);
});

Deno.test("strict limits allow twenty short notes with plain names", async () => {
  const sandbox = memorySandbox({}, { limits: "strict" });
  for (const path of ["A.txt", "a.md", "a/b.txt", `${"a".repeat(25)}.txt`]) {
    await assert.rejects(sandbox.change([write(path, "")], by("t")), DENIED);
  }
  await assert.rejects(sandbox.change([write("a.txt", "<<list>>")], by("t")), /angle brackets/);
  for (let n = 0; n < 20; n++) await sandbox.change([write(`n-${n}.txt`, "é".repeat(400))], by("t"));
  await assert.rejects(sandbox.change([{ kind: "append", path: "n-0.txt", content: "x" }], by("t")), /400 characters/);
  await assert.rejects(sandbox.change([write("more.txt", "")], by("t")), /20 files/);
  await sandbox.change([{ kind: "move", from: "n-0.txt", to: "more.txt", overwrite: false }], by("t"));
});

Deno.test("a file over the size limit is refused without being read", async () => {
  await using f = fixture({ "huge.log": "" });
  Deno.truncateSync(join(f.dir, "huge.log"), 256 * 1024 * 1024 + 1);
  const sandbox = await f.open();
  await assert.rejects(sandbox.open("huge.log"), /256 MB/);
  await assert.rejects(sandbox.change([{ kind: "delete", path: "huge.log" }], by("t")), /256 MB/);
});

Deno.test("a listing of more than 100,000 files is refused", async () => {
  const files = Object.fromEntries(Array.from({ length: 100_001 }, (_, n) => [`${n % 2}/${n}`, ""]));
  await assert.rejects(memorySandbox(files).list(), /100,000 files/);
});
