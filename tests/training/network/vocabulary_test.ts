import assert from "node:assert/strict";
import { createTokenizer } from "../../../runtime/network/tokenizer.ts";
import { createModel, deriveVocabulary } from "../../../training/network/mod.ts";
import { project } from "../../../training/network/projection.ts";
import { noise, seeded } from "../../../training/network/random.ts";
import { modelFolder, tinyModel } from "../../runtime/network/tiny_model.ts";

Deno.test("a derived vocabulary keeps the given words, then common lower-case ones, and the symbols", async () => {
  await using base = await modelFolder(tinyModel());
  const symbols = Array.from({ length: 26 }, (_, i) => `<${i}>`);
  const derived = await deriveVocabulary(base.path, { symbols, words: ["Sat"], size: 280, width: 16 });
  const tokenizer = createTokenizer(derived);
  assert.equal(tokenizer.size, 288);
  assert.deepEqual([" sat", " the", " cat", " The"].map((word) => tokenizer.encode(word).length), [1, 1, 3, 3]);
  assert.equal(tokenizer.symbol("<25>"), 287);
  assert.ok(Math.abs(Math.hypot(...derived.embeddings.subarray(0, 16)) - 1) < 1e-3);
  const shape = { width: 16, layers: 1, heads: 2, kvHeads: 1, feedForward: 32 };
  assert.equal(createModel({ shape, tokenizer: derived, seed: 1 }).shape.vocabulary, 288);
  assert.throws(() => createModel({ shape: { ...shape, width: 32 }, tokenizer: derived, seed: 1 }), /16 wide/);
});

Deno.test("rows that were neighbours stay neighbours when they are narrowed", async () => {
  const uniform = seeded(1);
  const centres = Array.from({ length: 8 }, () => noise(uniform, 64, 1));
  const rows = Array.from({ length: 80 }, (_, i) => noise(uniform, 64, 0.3).map((x, at) => x + centres[i % 8][at]));
  const narrow = await project(rows, 7);
  narrow.forEach((row, i) => {
    const closeness = narrow.map((other, j) => j === i ? -1 : other.reduce((sum, x, at) => sum + x * row[at], 0));
    assert.equal(closeness.indexOf(Math.max(...closeness)) % 8, i % 8);
  });
});
