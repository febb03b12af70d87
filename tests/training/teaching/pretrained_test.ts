import assert from "node:assert/strict";
import { join } from "node:path";
import { SPECIAL_SYMBOLS } from "../../../runtime/models/local/symbols.ts";
import { EMBEDDING, FINAL_NORM, weightName } from "../../../runtime/network/shape.ts";
import { createTokenizer } from "../../../runtime/network/tokenizer.ts";
import { trainModel } from "../../../training/mod.ts";
import { readModel } from "../../../training/network/mod.ts";
import { passagesOf, withSymbols } from "../../../training/teaching/pretrained.ts";
import { modelFolder, tinyModel } from "../../runtime/network/tiny_model.ts";
import { ROOT, workspace } from "../../workspace.ts";

const base = tinyModel({}, []);

Deno.test("each symbol gets a token and an embedding of its own, and text is read as before", () => {
  const model = withSymbols(base);
  const tokenizer = createTokenizer(model.tokenizer);
  const row = (id: number) => model.weights.get(EMBEDDING)!.subarray(32 * id, 32 * (id + 1)).join();
  assert.equal(new Set(SPECIAL_SYMBOLS.map((symbol) => row(tokenizer.symbol(symbol)!))).size, SPECIAL_SYMBOLS.length);
  assert.deepEqual([tokenizer.size, tokenizer.size % 32], [model.shape.vocabulary, 0]);
  assert.deepEqual(tokenizer.encode("The cat <run>"), createTokenizer(base.tokenizer).encode("The cat <run>"));
  assert.equal(withSymbols(model), model);
  assert.throws(() => withSymbols({ ...base, shape: { ...base.shape, vocabulary: 128_256 } }), /up to 65536 tokens/);
});

Deno.test("plain text is cut into passages, up to its share", async () => {
  using space = workspace({ "long.txt": "x".repeat(5_000), "empty.txt": "" });
  const passages = await passagesOf(join(space.root, "long.txt"), base, 300);
  assert.deepEqual(passages.map(({ tokens }) => tokens.length), [128, 128, 44]);
  await assert.rejects(passagesOf(join(space.root, "empty.txt"), base, 300), /holds no text/);
  await assert.rejects(passagesOf(join(space.root, "none.txt"), base, 300), /Cannot read the text/);
});

Deno.test("a pretrained model is tuned and taught, and its own words and norms stay as they were", async () => {
  await using start = await modelFolder(base);
  await using out = await modelFolder();
  const example = join(ROOT, "examples/teaching");
  const options = { minutes: 0.02, seed: 1, traces: 20, threads: 1, out: out.path };
  await assert.rejects(trainModel({ ...options, from: start.path }), /Give it as --base/);
  const teach = { file: join(example, "lessons.yaml"), agents: [example] };
  await trainModel({ ...options, base: start.path, text: join(ROOT, "LICENSE"), teach });

  const [before, after] = [await readModel(start.path), await readModel(out.path)];
  const words = before.weights.get(EMBEDDING)!;
  assert.deepEqual(after.weights.get(EMBEDDING)!.subarray(0, words.length), words);
  assert.deepEqual(after.weights.get(FINAL_NORM), before.weights.get(FINAL_NORM));
  assert.notDeepEqual(after.weights.get(weightName(0, "up")), before.weights.get(weightName(0, "up")));
  assert.ok((after.metadata.roles as string[]).includes("lender"));
  assert.ok((after.metadata.taskWords as string[]).includes("months"));
});
