import assert from "node:assert/strict";
import { FILE_TOOLS } from "../../../runtime/tools/files.ts";
import type { Value } from "../../../runtime/values.ts";
import { memorySandbox, type SandboxOptions } from "../../../sandbox/mod.ts";

function folder(files: Record<string, string>, options?: SandboxOptions) {
  const sandbox = memorySandbox(files, options);
  const call = (name: string, args: Record<string, unknown> = {}) =>
    FILE_TOOLS.find((tool) => tool.name === name)!.run(args, {
      sandbox,
      change: (changes) => sandbox.change(changes, { task: "t", run: "t" }),
      limits: { expressionLength: 1000 },
      signal: new AbortController().signal,
    });
  const says = async (name: string, args?: Record<string, unknown>) => plain((await call(name, args)).value);
  return { call, says, files: sandbox.snapshot };
}

function plain(value: Value): unknown {
  return value.kind === "list"
    ? value.items.map((item) => plain(item.value))
    : value.kind === "text"
    ? value.text
    : value;
}

const literal = (text: string) => ({ value: { kind: "text", text }, label: "" });

Deno.test("the file tools have the agreed names and arguments", () => {
  assert.deepEqual(FILE_TOOLS.map(({ name, parameters }) => `${name} ${Object.keys(parameters.properties!)}`), [
    "read path,from,to,last",
    "write path,content,overwrite",
    "append path,content",
    "edit path,find,replace",
    "copy path,to,overwrite",
    "move path,to,overwrite",
    "delete path",
    "list pattern",
    "search text,path,show",
  ]);
});

Deno.test("a whole file is read as a handle with its start, and written on as its bytes", async () => {
  const text = `\ufeff${"x\r\n".repeat(1000)}`;
  const { call, says, files } = folder({ "a.txt": text });
  const content = await call("read", { path: "./a.txt" });
  assert.ok(content.value.kind === "file" && !content.value.whole && content.value.start.length === 2000);
  assert.equal(content.label, "a.txt");
  assert.equal(await says("write", { path: "b.txt", content }), "Saved the contents of a.txt to b.txt");
  assert.equal(files()["b.txt"], text);
  await says("write", { path: "c.txt", content: { value: { kind: "list", items: [content] }, label: "" } });
  assert.equal(files()["c.txt"], text.slice(1));
});

Deno.test("lines are read by range or from the end", async () => {
  const { call, says } = folder({ "a.txt": "1\n2\n3\n4" });
  assert.equal(await says("read", { path: "a.txt", from: 2, to: 3 }), "2\n3\n");
  assert.equal(await says("read", { path: "a.txt", last: 9 }), "1\n2\n3\n4");
  assert.equal((await call("read", { path: "a.txt", last: 3 })).label, "the last 3 lines of a.txt");
  await assert.rejects(call("read", { path: "a.txt", from: 5 }), /no line 5: it ends at line 4/);
  await assert.rejects(call("read", { path: "a.txt", from: 0 }), { name: "InvalidArgumentsError" });
});

Deno.test("a folder reads as its files, and a missing file is a fault with the nearest names, never private ones", async () => {
  const { call } = folder({ "notes.txt": "", "2024/budget.csv": "", "notes.key": "" });
  const options = (given: string, ...options: string[]) => ({ candidates: { of: "file", given, options } });
  await assert.rejects(call("read", { path: "ntoes.txt" }), options("ntoes.txt", "notes.txt"));
  await assert.rejects(call("read", { path: "Budget.csv" }), options("Budget.csv", "2024/budget.csv"));
  await assert.rejects(call("read", { path: "2024", last: 1 }), options("2024", "2024/budget.csv"));
  const { value, label } = await call("read", { path: "2024" });
  assert.deepEqual([label, value.items.map(({ name }) => name)], ["the files in 2024", ["2024/budget.csv"]]);
});

Deno.test("an accent matches however it is stored", async () => {
  const { says } = folder({ "cafe\u0301.txt": "tea" });
  assert.equal(await says("read", { path: "caf\u00e9.txt", to: 1 }), "tea");
  assert.deepEqual(await says("list", { pattern: "CAF\u00c9*" }), ["cafe\u0301.txt"]);
});

Deno.test("text is written as given, and a number or a table ends with a newline", async () => {
  const { says, files } = folder({});
  const number = { value: { kind: "number", digits: "465" }, label: "the sum" };
  assert.equal(await says("write", { path: "out/total.txt", content: number }), "Saved 465 to out/total.txt");
  await says("write", { path: "a.txt", content: literal("$1 <<x>>") });
  const table = { value: { kind: "table", columns: ["a", "b"], rows: [["1", "2"]] }, label: "the rows" };
  await says("write", { path: "t.csv", content: table });
  assert.deepEqual(files(), { "out/total.txt": "465\n", "a.txt": "$1 <<x>>", "t.csv": "a,b\n1,2\n" });
  await assert.rejects(says("write", { path: "b.txt", content: literal("caf\ufffd") }), /did not decode/);
});

Deno.test("append adds a whole line, and makes a missing file unless the name looks like a slip", async () => {
  const { says, files } = folder({ "shopping.txt": "eggs", "week1.txt": "" });
  const content = literal("milk");
  assert.equal(await says("append", { path: "shopping.txt", content }), 'Added "milk" to shopping.txt');
  await assert.rejects(says("append", { path: "shoping.txt", content }), {
    candidates: { of: "file", given: "shoping.txt", options: ["shopping.txt"] },
  });
  assert.equal(await says("append", { path: "week2.txt", content }), 'Added "milk" to week2.txt, a new file');
  assert.deepEqual(files(), { "shopping.txt": "eggs\nmilk\n", "week1.txt": "", "week2.txt": "milk\n" });
});

Deno.test("edit replaces every occurrence, and none is a fault", async () => {
  const { says, files } = folder({ "a.txt": "a.b a.b axb" });
  assert.equal(await says("edit", { path: "a.txt", find: "a.b", replace: "c" }), 'Replaced "a.b" with "c" in a.txt');
  await assert.rejects(says("edit", { path: "a.txt", find: "C", replace: "" }), { name: "NoMatchError" });
  assert.equal(files()["a.txt"], "c c axb");
});

Deno.test("a pattern moves, copies and deletes only in the top folder, and by exact case", async () => {
  const { call, says, files } = folder({ "a.log": "a", "B.LOG": "b", ".c.log": "c", "sub/d.log": "d" });
  const moved = await call("move", { path: "*.log", to: "old" });
  assert.deepEqual([plain(moved.value), moved.warnings?.length], ["Moved a.log to old/", 1]);
  assert.equal(await says("copy", { path: "B.LOG", to: "sub" }), "Copied B.LOG to sub/");
  assert.equal(await says("move", { path: "sub/", to: "old" }), "Moved the folder sub/ to old/");
  await assert.rejects(says("delete", { path: "*.log" }), /No file matches \*.log. Skipped .*: .c.log/);
  await says("delete", { path: "**/d.*" });
  assert.deepEqual(Object.keys(files()).sort(), [".c.log", "B.LOG", "old/a.log", "old/sub/B.LOG"]);
});

Deno.test("a transfer that would lose a file is refused whole", async () => {
  const start = { "x/a.txt": "1", "y/a.txt": "2", "y/b.txt": "3" };
  const { says, files } = folder(start);
  await assert.rejects(says("move", { path: "*/*.txt", to: "z", overwrite: true }), /both alter z\/a.txt/);
  await assert.rejects(says("move", { path: "y/*", to: "x" }), { name: "FileExistsError" });
  await assert.rejects(says("move", { path: "y/b.txt", to: "y", overwrite: true }), /itself/);
  await assert.rejects(says("move", { path: "y", to: "y/inner" }), /itself/);
  await assert.rejects(says("delete", { path: "." }), /whole folder/);
  assert.deepEqual(files(), start);
});

Deno.test("a name that exists wins over its reading as a pattern", async () => {
  const { says, files } = folder({
    "report [1].txt": "",
    "report 1.txt": "",
    "x [2]/a (1).txt": "",
    "x [2]/a 1.txt": "",
  });
  await says("delete", { path: "report [1].txt" });
  await says("delete", { path: "x [2]/*(1).txt" });
  assert.deepEqual(Object.keys(files()).sort(), ["report 1.txt", "x [2]/a 1.txt"]);
});

Deno.test("a dry run says what it would do", async () => {
  const { says } = folder({ "a.txt": "" }, { dryRun: true });
  assert.equal(await says("copy", { path: "a.txt", to: "b.txt" }), "Would copy a.txt to b.txt");
});

Deno.test("list is in natural order at any depth, and mentions only what could have matched", async () => {
  const names = ["trip-10.txt", "Trip-2.txt", "old/trip-1.txt", "a.js", ".git/x", "node_modules/m/i.js"];
  const { call, says } = folder(Object.fromEntries(names.map((name) => [name, ""])));
  const trips = await call("list", { pattern: "trip-*" });
  assert.deepEqual(plain(trips.value), ["old/trip-1.txt", "Trip-2.txt", "trip-10.txt"]);
  assert.deepEqual([trips.label, trips.warnings], ["the files matching trip-*", []]);
  assert.match(String((await call("list", { pattern: "*.js" })).warnings), /: node_modules\/$/);
  assert.match(String((await call("list")).warnings), /: .git\/, node_modules\/$/);
  await assert.rejects(says("list", { pattern: "*.csv" }), { name: "FileNotFoundError" });
  assert.deepEqual(await folder({}).says("list"), []);
});

Deno.test("search finds accented text among letters that did not decode, and says so", async () => {
  const { call } = folder({ "old.txt": "K\ufffdln", "new.txt": "Köln", "other.txt": "Küln" });
  const { value, warnings, label } = await call("search", { text: "köln", path: "*" });
  assert.deepEqual([plain(value), label], [["new.txt", "old.txt"], 'the files that contain "köln"']);
  assert.match(String(warnings), /^old.txt is not UTF-8/);
});

Deno.test("search gives the lines of one file or the names of several", async () => {
  const { call, says } = folder({ "a.txt": "Tea\r\nmilk\r\ntea.*", "b/c.txt": "TEA", "d.bin": "tea\0\0" });
  assert.deepEqual(await says("search", { text: "tea", path: "a.txt" }), ["Tea", "tea.*"]);
  assert.deepEqual(await says("search", { text: ".*", show: "lines" }), ["a.txt:3: tea.*"]);
  const all = await call("search", { text: "tea" });
  assert.deepEqual([plain(all.value), all.label], [["a.txt", "b/c.txt"], 'the files that contain "tea"']);
  assert.match(String(all.warnings), /d.bin/);
  assert.deepEqual(await says("search", { text: "coffee" }), []);
  await assert.rejects(says("search", { text: "tea", path: "a.text" }), { name: "FileNotFoundError" });
});

Deno.test("a search past its limits is refused, never cut", async () => {
  const { says } = folder({ "many.txt": "x\n".repeat(10_001), "long.txt": `${"-".repeat(600_000)}x` });
  for (const path of ["many.txt", "long.txt"]) {
    await assert.rejects(says("search", { text: "x", path }), { name: "LimitExceededError" });
  }
  assert.deepEqual(await says("search", { text: "x" }), ["long.txt", "many.txt"]);
});
