import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { grantTrust } from "../../runtime/extensions/trust.ts";
import { call, finish, giveUp, pointTo, runJson, say, scriptedModel } from "../../runtime/mod.ts";
import { baseUrlFor } from "../../runtime/models/choose.ts";
import { pruneSessions, readSession, sessionIds } from "../../runtime/saved_sessions.ts";
import { workspace } from "../workspace.ts";
import { ask, handBack } from "./loop/rig.ts";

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

Deno.test("a model that is not hosted is told of no page tool", async () => {
  using space = workspace();
  await using bough = await space.open({ model: scriptedModel({ agent: [call("page"), say("Done.")] }) });
  assert.match((await bough.start("go").result).calls[0].error!.message, /Its tools are: ask, write, list$/);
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
  const servers = [{ beside: ["openai:a"] }, { beside: ["embedded", "ollama:b"], baseUrl: "http://127.0.0.1:1" }];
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

Deno.test("a session goes on in a copy of its removed scratch folder, but not in place of a user's folder", async () => {
  using space = workspace();
  for (const dir of [space.dir, undefined]) {
    await using bough = await space.open({ model, dir, files: { "in/a.txt": "1" }, save: true });
    await bough.start("hello").result;
  }
  const [scratch, own] = sessionIds(space.home).sort((id) => readSession(space.home, id).scratch ? -1 : 1);
  const resumed = await space.open({ model, dir: undefined, resume: scratch });
  assert.equal(readFileSync(join(resumed.dir, "in/a.txt"), "utf8"), "1");
  await resumed.close();
  assert.equal(existsSync(resumed.dir), false);
  Deno.removeSync(space.dir, { recursive: true });
  await assert.rejects(space.open({ model, dir: undefined, resume: own }), /is gone. Name another with --dir/);
});

Deno.test("the fallback model takes over a declined task with its subagents, and no other failure", async () => {
  using space = workspace({ "config/roles/own.md": "---\ndescription: X.\nmodel: ./missing\n---\n" });
  const small = scriptedModel({
    *agent({ task }) {
      yield call("write", { path: `${task}.txt`, content: "small" });
      yield ask(task === "decline" ? "math" : "own", "6 * 7");
      return say("Done.");
    },
    math: [giveUp("Too hard")],
  });
  const large = scriptedModel({
    agent: [ask("math", "6 * 7"), handBack],
    math: [call("calc", { expression: "6 * 7" }), handBack],
  });
  await using bough = await space.open({ model: small, fallbackModel: { ...large, name: "large" } });
  const { answer, attempts, calls } = runJson(await bough.start("decline").result);
  assert.match(answer, /42[^]*agent on scripted failed with DeclinedError/);
  assert.deepEqual([attempts!.length, calls[0].runs[0].model, readdirSync(space.dir)], [1, "large", []]);
  assert.equal((await bough.start("break").result).model, "scripted");
  assert.equal((await bough.sessionIn(".").start("decline").result).model, "scripted");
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
