import assert from "node:assert/strict";
import { DeviceError, loadNetwork, ModelFileError } from "../../../runtime/network/mod.ts";
import { intoPasses } from "../../../runtime/network/passes.ts";
import { largestGap, modelFolder, tinyModel } from "./tiny_model.ts";
import reference from "./transformers_logits.json" with { type: "json" };

const CANDIDATES = [0, 7, 100, 287];
const tokens = (length: number, seed: number) => Array.from({ length }, (_, i) => (seed * 31 + i * i * 7) % 288);

Deno.test("logits do not depend on how tokens are split or batched", async () => {
  await using folder = await modelFolder(tinyModel());
  const network = await loadNetwork(folder.path, { threads: 1 });
  const splits = [[9, 1, 3], [2, 4, 1], [12, 2, 2], [1, 1, 1], [60, 1, 4]];
  const texts = splits.map((split, seed) => tokens(split.reduce((a, b) => a + b), seed));
  const together = await Promise.all(splits.map((split, i) => {
    const [sequence, rest] = [network.open(), [...texts[i]]];
    const replies = split.map((count) => sequence.extend(rest.splice(0, count), CANDIDATES));
    sequence.close();
    return replies.at(-1)!;
  }));
  for (const [i, text] of texts.entries()) {
    assert.ok(largestGap(together[i], await network.open().extend(text, CANDIDATES)) < 1e-4);
  }
  assert.ok(largestGap(together[0], together[1]) > 0.1);
  await network.close();
});

Deno.test("a sequence can drop its last tokens, and score several positions in one pass", async () => {
  await using folder = await modelFolder(tinyModel());
  const network = await loadNetwork(folder.path, { threads: 1 });
  const [text, sequence] = [tokens(9, 1), network.open()];
  await sequence.extend([...text.slice(0, 5), 1, 2, 3], CANDIDATES);
  const together = await sequence.extend(text.slice(5), CANDIDATES, { keep: 5, scored: 3 });
  const apart = await Promise.all([7, 8, 9].map((length) => network.open().extend(text.slice(0, length), CANDIDATES)));
  assert.ok(largestGap(together, apart.flatMap((logits) => [...logits])) < 1e-4);
  await assert.rejects(sequence.extend([1], CANDIDATES, { keep: 10 }), /keep 10 tokens of 9/);
  await assert.rejects(sequence.extend([1], CANDIDATES, { scored: 2 }), /score 2 of 1/);
  await network.close();
});

Deno.test("requests of similar length share a pass, and a long one does not pad them", () => {
  const passes = intoPasses([1, 90, 2, 1, 92].map((length) => ({ tokens: tokens(length, 1) })));
  assert.deepEqual(passes.map((pass) => pass.map(({ tokens }) => tokens.length)), [[1, 1, 2], [90, 92]]);
});

Deno.test("the Worker holds its folder and little else, and refuses bad requests", async () => {
  await using folder = await modelFolder(tinyModel({ context: 8 }));
  const network = await loadNetwork(folder.path, { threads: 1 });
  const granted = Object.entries(await network.permissions()).filter(([, state]) => state === "granted");
  assert.deepEqual(granted, [[`read ${folder.path}`, "granted"]]);
  const sequence = network.open();
  await assert.rejects(sequence.extend([], [1]), /at least one/);
  await assert.rejects(sequence.extend([288], [1]), /vocabulary/);
  await assert.rejects(sequence.extend(tokens(9, 1), [1]), /at most 8 tokens/);
  const pending = sequence.extend(tokens(8, 1), [1]);
  await network.close();
  assert.equal((await pending).length, 1);
  await assert.rejects(network.open().extend([1], [1]), /closed/);
});

Deno.test("an unknown device is refused with the known ones", async () => {
  await using folder = await modelFolder(tinyModel());
  await assert.rejects(
    loadNetwork(folder.path, { device: "abacus" }),
    (error) => error instanceof DeviceError && /"abacus".*cpu/.test(error.message),
  );
});

Deno.test("a folder without a model is refused in one line", async () => {
  await using folder = await modelFolder();
  await assert.rejects(
    loadNetwork(folder.path),
    (error) =>
      error instanceof ModelFileError && /^Cannot load .*config.json: there is no such file$/.test(error.message),
  );
});

Deno.test("logits agree with Python's transformers, and nearly so with 8-bit weights", async () => {
  for (const { shape, logits } of reference.cases) {
    await using folder = await modelFolder(tinyModel(shape));
    for (const [int8, least, most] of [[false, 0, 2e-5], [true, 1e-4, 0.05]] as const) {
      const network = await loadNetwork(folder.path, { threads: 1, int8 });
      const gap = largestGap(await network.open().extend(reference.tokens, reference.candidates), logits);
      await network.close();
      assert.ok(gap >= least && gap < most, `${gap}`);
    }
  }
});
