import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TASK_LIMIT } from "../../runtime/loop/limits.ts";
import { call, say, scriptedModel } from "../../runtime/mod.ts";
import { parseFlags, SESSION_OPTIONS } from "../../ui/options.ts";
import { outputOf, workspace } from "../workspace.ts";

Deno.test("flags are typed and checked, and a task may start with a minus sign", () => {
  assert.deepEqual(parseFlags(["-5 - 3", "--depth=0", "--read-only", "--", "--json"], SESSION_OPTIONS), {
    flags: { depth: 0, "read-only": true },
    words: ["-5 - 3", "--json"],
  });
  for (
    const args of [["--depth", "-1"], ["--limits", "loose"], ["--dir", "--dry-run"], ["--dry-run=no"], ["--seconds=x"]]
  ) {
    assert.throws(() => parseFlags(args, SESSION_OPTIONS), {
      name: "UsageError",
      message: RegExp(args[0].split("=")[0]),
    });
  }
});

Deno.test("bad input gets one clear line and status 2, and changes nothing", async () => {
  using space = workspace({ "config/roles/bad.md": "oops", "damaged/model.safetensors": "not weights" });
  const files = ["--dir", ".", "--files", '{"a.txt": "1"}'];
  const cases: [string[], RegExp][] = [
    [["run", " "], /task is empty/],
    [["run", "x", "--jsno"], /Unknown flag --jsno/],
    [["run", "x", "--json", "--value"], /not both/],
    [["run", "x", "--dir", "nowhere"], /nowhere: it does not exist/],
    [["run", "x", "--files", "{"], /--files: /],
    [["run", "x", "--files", '{"a.txt": 1}'], /--files: give an object/],
    [["run", "x", "--role", "bad", ...files], /bad\.md:1/],
    [["eval", "math", "--save", "nowhere/a.json"], /--save must name a file/],
    [["rnu"], /Unknown command rnu/],
  ];
  const check = async ([args, message]: [string[], RegExp]) => {
    const { code, out, err } = await space.bough(...args);
    assert.deepEqual([code, out], [2, ""], err);
    assert.match(err, /^bough: .*\n$/);
    assert.match(err, message);
  };
  await Promise.all(cases.map(check));
  Deno.removeSync(join(space.root, "config"), { recursive: true });
  await check([["run", "x", "--role", "nobody", ...files], /no role named nobody/]);
  await check([["run", "x", "--model", "../damaged", ...files], /damaged/]);
  assert.deepEqual(readdirSync(space.dir), []);
});

Deno.test("every command that the help lists has a help of its own, with examples", async () => {
  using space = workspace();
  assert.match((await space.bough("--version")).out, /^bough \d+\.\d+\.\d+\n$/);
  const listing = (await space.bough("--help")).out.split("\n\n").find((part) => part.startsWith("Commands"))!;
  const names = listing.match(/(?<=^ {2})\w+/gm)!;
  assert.ok(names.includes("run"));
  await Promise.all(names.map(async (name) => {
    assert.match((await space.bough(name, "--help")).out, RegExp(`^Usage: bough ${name}[^]*Examples:\\n.*bough `));
  }));
});

Deno.test("a later process lists a session, undoes its change and puts it back", async () => {
  using space = workspace();
  const model = scriptedModel({ agent: [call("write", { path: "a.txt", content: "A" }), say("Saved.")] });
  const bough = await space.open({ model, save: true });
  const { id } = await bough.start("save \x1b[31mit").result;
  await bough.close();
  assert.match((await space.bough("sessions")).out, RegExp(`${bough.sessionId} .* done .*save \\\\x1b\\[31mit`));
  assert.equal((await space.bough("undo", id)).out, "Undone:\n  removed a.txt\n");
  assert.equal(existsSync(join(space.dir, "a.txt")), false);
  assert.equal((await space.bough("undo")).code, 1);
  assert.equal((await space.bough("redo")).code, 0);
  assert.equal(readFileSync(join(space.dir, "a.txt"), "utf8"), "A");
});

Deno.test("undo works in a folder that holds BOUGH_HOME", async () => {
  using space = workspace();
  const model = scriptedModel({ agent: [call("write", { path: "a.txt", content: "A" }), say("Saved.")] });
  await using bough = await space.open({ model, dir: space.root });
  await bough.start("save it").result;
  assert.equal((await space.bough("undo", "--dir", "..")).out, "Undone:\n  removed a.txt\n");
});

Deno.test("run answers from standard input with a bare value, and with JSON of a failure", async () => {
  using space = workspace();
  const child = space.spawn(["run", "-", "--value"], "piped");
  await new Blob(["what is 37 * 24?\n"]).stream().pipeTo(child.stdin);
  assert.deepEqual(await outputOf(child), { code: 0, out: "888\n", err: "" });
  const { code, out } = await space.bough("run", "add up the numbers in b.txt", "--files", '{"a.txt": "1"}', "--json");
  assert.deepEqual([code, JSON.parse(out).status], [1, "failed"]);
  assert.match(JSON.parse(out).answer, /b\.txt/);
});

Deno.test("a closed pipe stops the printing, and not the task", async () => {
  using space = workspace();
  const child = space.spawn(["run", "what is 37 * 24?", "--events"]);
  await child.stdout.cancel();
  assert.deepEqual([await new Response(child.stderr).text(), (await child.status).code], ["", 0]);
});

Deno.test("Ctrl-C while a tool hangs ends with a cancelled run and status 130", async () => {
  using space = workspace({
    "config/roles/broken.md": "Its warning shows that Bough has started.",
    "config/roles/user.md": "---\ndescription: X.\ntools: hang\n---\n",
    "config/tools/hang.ts": "for (;;);",
  });
  const child = space.spawn(["run", "go", "--role", "user", "--json"]);
  const errors = child.stderr.getReader();
  await errors.read();
  child.kill("SIGINT");
  assert.equal(JSON.parse(await new Response(child.stdout).text()).status, "cancelled");
  assert.equal((await child.status).code, 130);
  await errors.cancel();
});

Deno.test("permissions shows what each part holds once the supervisor has given up the rest", async () => {
  using space = workspace();
  const parts = JSON.parse((await space.bough("permissions", "--json")).out);
  const granted = (part: string) => Object.keys(parts[part]).filter((name) => parts[part][name] === "granted");
  assert.deepEqual(granted("supervisor"), ["read", "write", "env", "sys"]);
  assert.deepEqual(granted("sandbox Worker"), [`read ${space.dir}`, `write ${space.dir}`]);
  assert.ok(granted("model Worker").every((name) => name.includes(" ")) && "net" in parts["model Worker"]);
});

Deno.test("piped tasks go on after a line that is too long", async () => {
  using space = workspace();
  const child = space.spawn([], "piped");
  await new Blob([`${"x".repeat(TASK_LIMIT + 1)}\nwhat is 37 * 24?\n`]).stream().pipeTo(child.stdin);
  const { code, out, err } = await outputOf(child);
  assert.equal(code, 1);
  assert.match(err, /the limit is/);
  assert.match(out, /888/);
});

Deno.test("a failure says how to replace a file, and which names are near a missing one", async () => {
  using space = workspace({ "dir/week1.txt": "1 2", "dir/out.txt": "old" });
  assert.match((await space.bough("run", "add up weak1.txt")).out, /The nearest names: week1\.txt/);
  assert.match((await space.bough("run", "save 4*5 to out.txt")).out, /already exists[^]*--overwrite/);
});
