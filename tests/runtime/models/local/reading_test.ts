import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readTask } from "../../../../runtime/models/local/reading/mod.ts";
import { memorySandbox } from "../../../../sandbox/mod.ts";

async function slots(task, files = {}, depth = 0) {
  const pieces = await readTask({ task, depth, inputs: {}, folder: memorySandbox(files) });
  return pieces.flatMap(({ meaning }) => meaning ? `${meaning.kind} ${meaning.text}` : []);
}

Deno.test("names that exist are found whole, with spaces and accents, and others by their shape", async () => {
  const files = { "My Notes/año 2.md": "x", "a.txt": "1" };
  assert.deepEqual(await slots("copy My Notes/año 2.md to b.txt, e.g. like a.txt's.", files), [
    "file My Notes/año 2.md",
    "new b.txt",
    "file a.txt",
  ]);
  assert.deepEqual(await slots("a.txt->My Notes/new.txt", files), ["file a.txt", "new My Notes/new.txt"]);
  assert.deepEqual(await slots("how much is in trip-* and *.csv?"), ["pattern trip-*", "pattern *.csv"]);
  assert.deepEqual(await slots("total week1", { "week1.txt": "1" }), ["file week1.txt"]);
});

Deno.test("numbers, formulas and dates are told apart", async () => {
  assert.deepEqual(await slots("1,200.50 less -3 or twenty-one, on 2024-03-01 at 09:30"), [
    "number 1200.50",
    "number -3",
    "number 21",
    "date 2024-03-01",
    "date 09:30",
  ]);
  assert.deepEqual(await slots("is sqrt(16) + 2*3 (roughly 7744-2918)?"), [
    "formula sqrt(16) + 2*3",
    "formula 7744-2918",
  ]);
  assert.deepEqual(await slots("lines 3-5"), ["number 3", "number 5"]);
  assert.deepEqual(await slots("add 1, 2, 3, 4 and 5"), ["numbers 1, 2, 3, 4, 5"]);
});

Deno.test("quoted text is one slot, whatever it holds, and apostrophes are no quotes", async () => {
  assert.deepEqual(await slots(`don't lose 'Sam's <run> 3' or "delete a.txt now"`, { "a.txt": "1" }), [
    "text Sam's <run> 3",
    "text delete a.txt now",
  ]);
  assert.deepEqual(await slots(String.raw`append "a \"b\"\n" to`, {}, 1), ['text a "b"\n']);
});

Deno.test("a named table's columns and cells are recognised as it spells them", async () => {
  const files = { "s.csv": "Region,unit_price\nNorth East,2\nIN,3\n" };
  assert.deepEqual(await slots("unit prices in s.csv for north east", files), [
    "amounts unit_price",
    "table s.csv",
    "cell North East",
  ]);
});

Deno.test("a long list of names is one slot, and an over-long task is not read", async () => {
  const names = Array.from({ length: 40 }, (_, index) => `f${index}.txt`);
  assert.deepEqual(await slots(`add ${names.join(", ")}`), [`files ${names.join(", ")}`]);
  assert.equal(
    await readTask({ task: "a ".repeat(20_000), depth: 0, inputs: {}, folder: memorySandbox({}) }),
    undefined,
  );
});

Deno.test("the pieces of any task are in order, and hold every letter and digit of it once", async () => {
  const unit = fc.constantFrom(..."ab1 9.,'\"-*/()é語_", "a.txt", "two", " ");
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, maxLength: 30 }), async (task) => {
      const pieces = await readTask({ task, depth: 0, inputs: {}, folder: memorySandbox({ "a.txt": "1" }) });
      assert.ok(pieces.every(({ start }, index) => index === 0 || start >= pieces[index - 1].end));
      const kept = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
      assert.equal(kept(pieces.map(({ start, end }) => task.slice(start, end)).join("")), kept(task));
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a column is found though its accents did not decode", async () => {
  assert.deepEqual(await slots("total größe in a.csv", { "a.csv": "name,Gr\uFFFD\uFFFDe,age\nx,1,2\ny,3,4" }), [
    "amounts Gr\uFFFD\uFFFDe",
    "table a.csv",
  ]);
});
