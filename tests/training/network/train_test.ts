import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { loadNetwork } from "../../../runtime/network/mod.ts";
import { EMBEDDING, FINAL_NORM, weightName } from "../../../runtime/network/shape.ts";
import { batches, fedLength, shuffled } from "../../../training/network/batches.ts";
import { type Example, type Progress, readModel, train } from "../../../training/network/mod.ts";
import { largestGap, modelFolder, tinyModel } from "../../runtime/network/tiny_model.ts";

/** Some filler, two digits, a mark, and then the digits the other way round. */
const examples: Example[] = Array.from({ length: 192 }, (_, i) => {
  const [a, b] = [1 + i % 8, 1 + (i >> 3) % 8];
  const tokens = Uint16Array.of(...new Array(i % 3).fill(20), a, b, 10, b, a);
  return { tokens, learned: Uint8Array.from(tokens, (_, at) => Number(at >= tokens.length - 2)) };
});
const DIGITS = [1, 2, 3, 4, 5, 6, 7, 8];
const common = { model: tinyModel(), examples, batchTokens: 160, threads: 1 };

async function decodedLoss(folder: string, some: Example[]) {
  const network = await loadNetwork(folder, { threads: 1 });
  const words = [...new Set(some.flatMap(({ tokens }) => [...tokens]))];
  const losses = await Promise.all(
    some.flatMap(({ tokens }) =>
      [tokens.length - 2, tokens.length - 1].map(async (at) => {
        const logits = await network.open().extend([...tokens.subarray(0, at)], words);
        return Math.log(logits.reduce((sum, x) => sum + Math.exp(x), 0)) - logits[words.indexOf(tokens[at])];
      })
    ),
  );
  await network.close();
  return losses.reduce((sum, loss) => sum + loss) / losses.length;
}

Deno.test("training learns a task, and reports and logs its progress", async () => {
  await using out = await modelFolder();
  const progress: Progress[] = [];
  const evaluated: number[] = [];
  const summary = await train({
    ...common,
    out: out.path,
    steps: 150,
    heldOut: examples.slice(0, 20),
    metadata: { note: "kept" },
    onProgress: (now) => progress.push(now),
    onEvaluate: (_, step) => evaluated.push(step),
  });
  assert.ok(progress[0].heldOutLoss! > 1.5 && summary.heldOutLoss! < 0.05, `${summary.heldOutLoss}`);
  assert.deepEqual([summary.steps, summary.finished, progress.length, evaluated], [150, true, 151, [0, 150]]);
  assert.equal(summary.passes, summary.examples / 192);
  assert.equal((await readModel(out.path)).metadata.note, "kept");
  assert.match(await Deno.readTextFile(`${out.path}/log.csv`), /^step,minutes,.*\n0,[^]*\n150,.*\n$/);
  assert.ok(!existsSync(`${out.path}/checkpoint.safetensors`));

  const network = await loadNetwork(out.path, { threads: 1 });
  const logits = await network.open().extend([20, 3, 7, 10], DIGITS);
  await network.close();
  assert.equal(DIGITS[logits.indexOf(Math.max(...logits))], 7);
});

Deno.test("a run that is stopped and resumed ends with the weights of an unbroken one", async () => {
  await using whole = await modelFolder();
  await using broken = await modelFolder();
  await train({ ...common, out: whole.path, steps: 16 });
  const stop = new AbortController();
  const onProgress = ({ step }: Progress) => step === 9 && setTimeout(() => stop.abort());
  const first = await train({ ...common, out: broken.path, steps: 16, signal: stop.signal, onProgress });
  assert.ok(!first.finished && first.steps < 16);
  await assert.rejects(
    train({ ...common, model: tinyModel({ layers: 1 }), out: broken.path, steps: 16, resume: true }),
    /another shape/,
  );
  await train({ ...common, out: broken.path, steps: 16, resume: true });
  assert.deepEqual((await readModel(broken.path)).weights, (await readModel(whole.path)).weights);
});

Deno.test("a row whose rate is zero stays as it was", async () => {
  await using out = await modelFolder();
  const embeddingRates = new Float32Array(288).fill(1).fill(0, 3, 4);
  await train({ ...common, out: out.path, steps: 5, embeddingRates });
  const { weights } = await readModel(out.path);
  const moved = (row: number) =>
    largestGap(...[weights, common.model.weights].map((w) => w.get(EMBEDDING)!.subarray(32 * row, 32 * row + 32)) as [
      Float32Array,
      Float32Array,
    ]);
  assert.ok(moved(3) < 3e-4 && moved(4) > 3e-3);
});

Deno.test("LoRA leaves the base frozen, and its merged model decodes with the loss that training measured", async () => {
  await using out = await modelFolder();
  const heldOut = examples.slice(0, 12);
  const options = { out: out.path, steps: 60, heldOut, lora: { rank: 4 }, rates: { adapters: 0.02 } };
  const { heldOutLoss } = await train({ ...common, ...options });
  const { weights } = await readModel(out.path);
  const moved = (name: string) => largestGap(weights.get(name)!, common.model.weights.get(name)!);
  assert.ok(moved(EMBEDDING) < 3e-4 && moved(FINAL_NORM) < 3e-4 && moved(weightName(0, "value")) > 0.01);
  assert.ok(Math.abs(await decodedLoss(out.path, heldOut) - heldOutLoss!) < 0.005);
});

Deno.test("LoRA resumes only on the base that it started from", async () => {
  await using out = await modelFolder();
  const stop = new AbortController();
  const options = { ...common, out: out.path, steps: 6, lora: { rank: 4 } };
  await train({ ...options, signal: stop.signal, onProgress: ({ step }) => step === 2 && stop.abort() });
  await assert.rejects(train({ ...options, model: await readModel(out.path), resume: true }), /another base/);
  assert.equal((await train({ ...options, resume: true })).steps, 6);
});

Deno.test("a run that is set in minutes ends by itself", async () => {
  await using out = await modelFolder();
  const { finished, minutes } = await train({ ...common, out: out.path, minutes: 0.002 });
  assert.ok(finished && minutes >= 0.002);
});

Deno.test("bad options are refused before anything is written", async () => {
  await using folder = await modelFolder();
  const out = `${folder.path}/new`;
  const stray = { tokens: Uint16Array.of(1, 999), learned: Uint8Array.of(0, 1) };
  await assert.rejects(train({ ...common, out }), /minutes or steps/);
  await assert.rejects(train({ ...common, out, minutes: -1 }), /minutes must be above 0/);
  await assert.rejects(train({ ...common, out, steps: 1, examples: [stray] }), /Example 1 has token 999/);
  await assert.rejects(train({ ...common, out, steps: 1, resume: true }), /checkpoint.*no such file/);
  assert.ok(!existsSync(out));
});

Deno.test("batches hold every learned token once, within the budget", () => {
  const example = fc.array(fc.boolean(), { maxLength: 30 }).map((marks): Example => ({
    tokens: Uint16Array.from([false, ...marks, true], (_, position) => position),
    learned: Uint8Array.from([false, ...marks, true], Number),
  }));
  fc.assert(
    fc.property(fc.array(example, { minLength: 1, maxLength: 20 }), (some) => {
      const found = [...batches(some, 64)].flatMap(({ feeds: { picked, positions, targets }, words, tokens }) => {
        assert.ok(tokens <= 64);
        return Array.from(picked.data as BigInt64Array, (at, i) => {
          assert.equal(words[Number(targets.data[i])], Number(positions.data[Number(at)]) + 1);
          return words[Number(targets.data[i])];
        });
      });
      assert.deepEqual(found.sort(), some.flatMap((e) => [...e.tokens.filter((at) => e.learned[at])]).sort());
    }),
    { seed: 1 },
  );
});

Deno.test("each pass sees every example once, in a new order", () => {
  const [first, second] = [0, 192].map((seen) => [...Iterator.from(shuffled(examples, 1, seen)).take(192)]);
  assert.deepEqual([new Set(first).size, new Set(second).size], [192, 192]);
  assert.notDeepEqual(first.map(fedLength), second.map(fedLength));
});
