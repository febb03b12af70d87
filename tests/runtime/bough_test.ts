import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { grantTrust } from "../../runtime/extensions/trust.ts";
import { call, finish, pointTo, say, scriptedModel } from "../../runtime/mod.ts";
import { baseUrlFor } from "../../runtime/models/choose.ts";
import { pruneSessions, readSession, sessionIds } from "../../runtime/saved_sessions.ts";
import { workspace } from "../workspace.ts";

const ROLE = "---\ndescription: A role.\n---\n";
const writer = (path: string) => scriptedModel({ agent: [call("write", { path, content: "new" }), say("Saved.")] });
const model = scriptedModel({ agent: [say("Hello.")] });

Deno.test("a folder's own roles load only while its .agents is what was trusted there", async () => {
  using space = workspace({ "dir/.agents/roles/own.md": ROLE });
  const loads = async (dir = space.dir) => {
    await using bough = await space.open({ model, dir });
    return bough.roles.has("own");
  };
  assert.equal(await loads(), false);
  grantTrust(space.dir, space.home);
  assert.equal(await loads(), true);
  cpSync(space.dir, join(space.root, "copy"), { recursive: true });
  assert.equal(await loads(join(space.root, "copy")), false);
  space.write("dir/.agents/tools/lib/added.ts", "");
  assert.equal(await loads(), false);
  assert.deepEqual(space.warnings.map((line) => /is not trusted|has changed/.exec(line)?.[0]), [
    "is not trusted",
    "is not trusted",
    "has changed",
  ]);
});

Deno.test("tools cannot write into a folder that roles and tools are loaded from", async () => {
  using space = workspace({ "dir/team/roles/own.md": ROLE });
  await using bough = await space.open({ model: writer("team/tools/new.ts"), agents: [join(space.dir, "team")] });
  assert.equal((await bough.start("write").result).error?.error_type, "AccessDeniedError");
});

Deno.test("a broken role costs one warning, and is an error only as the top role", async () => {
  using space = workspace({
    "config/roles/bad.md": "oops",
    "config/roles/toolless.md": "---\ndescription: X.\ntools: nope\n---\n",
  });
  const asks = ["toolless", "toolless", "bad"].map((role, index) => call("ask", { role, task: `part ${index}` }));
  await using bough = await space.open({ model: scriptedModel({ agent: [...asks, say("Done.")] }) });
  await bough.ready();
  await assert.rejects(bough.ready("bad"), { name: "UsageError", message: /bad\.md:1/ });
  const { calls } = await bough.start("go").result;
  assert.deepEqual(calls.map(({ error }) => error?.error_type), Array(3).fill("RoleBuildError"));
  assert.deepEqual(space.warnings.map((line) => line.split(" ")[2]), ["bad", "toolless"]);
});

Deno.test("a scratch folder is removed unless it holds something new", async () => {
  using space = workspace();
  const idle = await space.open({ model, dir: undefined, files: { "in/a.txt": "1" } });
  await idle.close();
  assert.equal(existsSync(idle.dir), false);
  const used = await space.open({ model: writer("b.txt"), dir: undefined, files: { "a.txt": "1" } });
  await used.start("write").result;
  await used.close();
  assert.deepEqual(space.warnings, [`Your files are in the scratch folder ${used.dir}`]);
  assert.equal(readFileSync(join(used.dir, "b.txt"), "utf8"), "new");
  Deno.removeSync(used.dir, { recursive: true });
});

Deno.test("given files are made all or none, inside the folder, and never over another", async () => {
  using space = workspace({ "dir/old.txt": "old" });
  Deno.symlinkSync(space.root, join(space.dir, "link"));
  await using bough = await space.open({ model });
  for (
    const name of ["old.txt", "../out.txt", join(space.root, "out.txt"), "link/out.txt", "new/a.txt/b", "", "a\0b"]
  ) {
    assert.throws(() => bough.addFiles({ "new/a.txt": "1", [name]: "2" }), { name: "UsageError" }, name);
    assert.deepEqual(readdirSync(space.dir).sort(), ["link", "old.txt"]);
  }
  assert.equal(readFileSync(join(space.dir, "old.txt"), "utf8"), "old");
});

Deno.test("the config allows private files, and a wrong or later one is refused by name", async () => {
  using space = workspace({ "config/config.json": '{"allowPrivate": [".env"]}', "dir/.env": "A=1" });
  await using bough = await space.open({ model });
  assert.equal((await bough.sandbox.open(".env")).size, 3);
  for (
    const [text, message] of [["{", /config\.json: /], ['{"modle": ""}', /unknown field modle/], [
      '{"version": 2}',
      /version 1, not 2/,
    ]] as const
  ) {
    space.write("config/config.json", text);
    await assert.rejects(space.open({ model }), { name: "UsageError", message });
  }
});

Deno.test("a base URL that came with one provider's model is not used for another's", () => {
  const servers = [{ model: "openai:a" }, { model: "ollama:b", baseUrl: "http://127.0.0.1:1" }];
  assert.equal(baseUrlFor("openai:a", { servers }), undefined);
  assert.equal(baseUrlFor("ollama:c", { servers }), "http://127.0.0.1:1");
});

Deno.test("a session keeps only the grants that its roles can need", async () => {
  using space = workspace();
  await using plain = await space.open({ model });
  assert.deepEqual(plain.unneededGrants().sort(), ["ffi", "net", "run"]);
  space.write("config/config.json", '{"models": {"math": "ollama:a"}}');
  space.write("config/roles/user.md", "---\ndescription: X.\ntools: mine\n---\n");
  space.write("config/tools/mine.ts", "");
  await using extended = await space.open({ model });
  assert.deepEqual(extended.unneededGrants(), ["ffi"]);
});

Deno.test("a saved session is private, survives a cut last line, and resumes with its results", async () => {
  using space = workspace();
  const math = scriptedModel({
    *math({ earlier }) {
      const args = earlier.length
        ? { expression: "x * 2", inputs: { x: { ref: earlier[0].result!.id } } }
        : { expression: "20 + 1" };
      const [outcome] = yield call("calc", args as never);
      return finish(pointTo(outcome));
    },
  });
  const first = await space.open({ model: math, role: "math", save: true });
  await first.start("20 + 1").result;
  await first.close();
  const file = join(space.home, "sessions", `${first.sessionId}.jsonl`);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  appendFileSync(file, '{"type":"run_cre');

  await using second = await space.open({ model: math, role: "math", dir: undefined, resume: "last" });
  assert.equal(second.dir, space.dir);
  assert.deepEqual((await second.start("that times 2").result).result?.value, { kind: "number", digits: "42" });
});

Deno.test("a session of a later format is refused, and the oldest sessions are pruned", () => {
  using space = workspace();
  for (const [time, id] of ["a", "b", "c"].entries()) {
    space.write(`home/sessions/${id}.jsonl`, '{"format":"bough-session","version":2,"dir":""}\n');
    utimesSync(join(space.home, "sessions", `${id}.jsonl`), time, time);
  }
  assert.throws(() => readSession(space.home, "a"), /a\.jsonl:1: version: this Bough reads version 1, not 2/);
  pruneSessions(space.home, { sessions: 2, bytes: 1000 });
  assert.deepEqual(sessionIds(space.home), ["c", "b"]);
  pruneSessions(space.home, { sessions: 2, bytes: 60 });
  assert.deepEqual(sessionIds(space.home), ["c"]);
});

Deno.test("a home that cannot be written costs a warning, and not the task", async () => {
  using space = workspace({ home: "a file" });
  const bough = await space.open({ model, save: true });
  assert.equal((await bough.start("hello").result).status, "done");
  await bough.close();
  assert.match(space.warnings.join("\n"), /^This session is not being saved: .*$/);
});
