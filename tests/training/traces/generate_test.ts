import assert from "node:assert/strict";
import { MIX } from "../../../training/tasks/draw.ts";
import { Random } from "../../../training/tasks/random.ts";
import { Wordings } from "../../../training/tasks/wordings.ts";
import { Generator } from "../../../training/traces/generate.ts";
import { generateTraces } from "../../../training/traces/parallel.ts";
import { readTraces, writeTraces } from "../../../training/traces/trace_file.ts";

Deno.test("one seed gives the same traces, another gives others, and they survive a file", async () => {
  const made = (seed) => Array.fromAsync(generateTraces({ seed, count: 30, share: "training" }));
  const [first, again, other] = await Promise.all([made(1), made(1), made(2)]);
  assert.deepEqual(again, first);
  assert.notDeepEqual(other, first);
  const path = await Deno.makeTempFile();
  await writeTraces(path, ReadableStream.from(first));
  assert.deepEqual(await Array.fromAsync(readTraces(path)), first);
  await Deno.writeTextFile(path, "{}\n", { append: true });
  await assert.rejects(Array.fromAsync(readTraces(path)), /line 31/);
  await Deno.remove(path);
});

Deno.test("every rule gives traces, few draws are lost, and the expert's figures all have a source", async () => {
  let unusable = 0;
  const generator = new Generator({ seed: 3, onUnusable: () => unusable++ });
  const kinds = new Set();
  for (let count = 0; count < 2000; count++) {
    const { kind, run, task } = await generator.episode();
    kinds.add(kind);
    assert.deepEqual(run.result?.unsupported ?? [], [], task);
  }
  assert.deepEqual(kinds, new Set(Object.keys(MIX)));
  assert.ok(unusable < 120, `${unusable} draws were unusable`);
});

Deno.test("held-out names are not among the training ones", () => {
  const stems = (share) => {
    const random = new Random(1);
    return new Set(Array.from({ length: 5000 }, () => Wordings.of(share).word("stem", random)));
  };
  assert.ok(stems("held-out").size > 10);
  assert.ok(stems("held-out").isDisjointFrom(stems("training")));
});
