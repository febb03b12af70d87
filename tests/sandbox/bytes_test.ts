import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import * as fc from "fast-check";
import { CHUNK_BYTES } from "../../sandbox/folder/store.ts";
import { type Change, memorySandbox } from "../../sandbox/mod.ts";
import { by, fixture } from "./fixture.ts";

const ENCODERS = {
  "UTF-8": (text: string) => Buffer.from(text),
  "UTF-16LE": (text: string) => Buffer.from(text, "utf16le"),
  "UTF-16BE": (text: string) => Buffer.from(text, "utf16le").swap16(),
};

function edit(find: string, replace: string): Change {
  return { kind: "edit", path: "a", find, replace };
}

for (const [name, encode] of Object.entries(ENCODERS)) {
  Deno.test(`edit and append keep the mark, accents, line ends and mode of a ${name} file`, async () => {
    await using f = fixture({ a: encode("\ufeffcafé\r\na\r\nb\r\n愀Ā end"), other: "ü\n" });
    Deno.chmodSync(join(f.dir, "a"), 0o764);
    const { mode } = Deno.statSync(join(f.dir, "a"));
    const sandbox = await f.open();
    await sandbox.change([edit("a\nb", "x\ny$&")], by("t"));
    // The bytes of "a" occur across two of the characters, in UTF-16.
    await sandbox.change([edit("a", "à")], by("t"));
    await sandbox.change([{ kind: "append", path: "a", content: "naïve\n" }], by("t"));
    await sandbox.change([{ kind: "append", path: "a", content: await sandbox.open("other") }], by("t"));
    const expected = encode("\ufeffcàfé\r\nx\r\ny$&\r\n愀Ā end\r\nnaïve\r\nü\r\n");
    assert.deepEqual(Buffer.from(Deno.readFileSync(join(f.dir, "a"))), expected);
    assert.equal(Deno.statSync(join(f.dir, "a")).mode, mode);
  });
}

Deno.test("bytes that do not decode survive an edit, and no UTF-8 is mixed in with them", async () => {
  await using f = fixture({ a: Buffer.from("caf\xe9 \x80 tea\n", "latin1") });
  const sandbox = await f.open();
  await sandbox.change([edit("tea", "milk")], by("t"));
  await assert.rejects(sandbox.change([edit("milk", "thé")], by("t")), /not UTF-8/);
  assert.equal(Buffer.from(Deno.readFileSync(join(f.dir, "a"))).toString("latin1"), "caf\xe9 \x80 milk\n");
});

Deno.test("edit, search and line ranges agree with plain strings across a chunk's edge", async () => {
  const text = (maxLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "é", "\n"), minLength: 1, maxLength });
  await fc.assert(
    fc.asyncProperty(text(12), text(3), fc.nat(8), async (tail, find, shift) => {
      const content = `${"-".repeat(CHUNK_BYTES - shift - 2)}\n${tail}${find}`;
      const sandbox = memorySandbox({ a: content });
      const lines = content.split(/(?<=\n)/);
      const file = await sandbox.open("a");
      assert.equal((await sandbox.text(file, { from: 2, to: 3, limit: 99 })).text, lines.slice(1, 3).join(""));
      assert.equal((await sandbox.text(file, { last: 1, limit: 99 })).text, lines.at(-1));
      const [match] = (await sandbox.search("AÉ")).matches;
      const numbers = lines.flatMap((line, index) => line.includes("aé") ? [index + 1] : []);
      assert.deepEqual(match?.lines.map(({ number }) => number) ?? [], numbers);
      await sandbox.change([edit(find, "X")], by("t"));
      assert.ok(sandbox.snapshot().a === content.replaceAll(find, "X"));
    }),
    { seed: 5, numRuns: 40 },
  );
});

Deno.test("a binary file is copied and moved with its mode, but not read or edited", async () => {
  const bytes = new Uint8Array([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 1]);
  await using f = fixture({ a: bytes });
  Deno.chmodSync(join(f.dir, "a"), 0o775);
  const sandbox = await f.open();
  await assert.rejects(sandbox.text(await sandbox.open("a"), { limit: 9 }), { name: "UnreadableFileError" });
  await assert.rejects(sandbox.change([edit("P", "Q")], by("t")), { name: "UnreadableFileError" });
  await sandbox.change([{ kind: "copy", from: "a", to: "x/b", overwrite: false }], by("t"));
  await sandbox.change([{ kind: "move", from: "x", to: "y", overwrite: false }], by("t"));
  assert.deepEqual(Deno.readFileSync(join(f.dir, "y/b")), bytes);
  assert.equal(Deno.statSync(join(f.dir, "y/b")).mode, Deno.statSync(join(f.dir, "a")).mode);
});

Deno.test("a file is not appended to one whose accents are in another encoding", async () => {
  const older = Buffer.from("caf\xe9\n", "latin1");
  await using f = fixture({ older, twin: older, unicode: "thé\n", ascii: "tea\n" });
  const sandbox = await f.open();
  const append = async (from: string, path: string) =>
    await sandbox.change([{ kind: "append", path, content: await sandbox.open(from) }], by("t"));
  await assert.rejects(append("unicode", "older"), /older is not UTF-8/);
  await assert.rejects(append("older", "unicode"), /older is not UTF-8/);
  await append("ascii", "older");
  await append("twin", "older");
  assert.equal(Buffer.from(Deno.readFileSync(join(f.dir, "older"))).toString("latin1"), "caf\xe9\ntea\ncaf\xe9\n");
});

Deno.test("a file that a copy replaces keeps its mode", async () => {
  await using f = fixture({ open: "new", secret: "old" });
  Deno.chmodSync(join(f.dir, "secret"), 0o600);
  const { mode } = Deno.statSync(join(f.dir, "secret"));
  await (await f.open()).change([{ kind: "copy", from: "open", to: "secret", overwrite: true }], by("t"));
  assert.deepEqual([f.text("secret"), Deno.statSync(join(f.dir, "secret")).mode], ["new", mode]);
});
