import assert from "node:assert/strict";
import { Graph } from "../../../runtime/network/graph.ts";
import { openSession } from "../../../runtime/network/session.ts";
import { createBanks, unpacked } from "../../../training/network/banks.ts";
import { pack } from "../../../training/network/batches.ts";
import { feedsOf } from "../../../training/network/learner.ts";
import { orthogonalise } from "../../../training/network/optimisers.ts";
import { noise, seeded } from "../../../training/network/random.ts";
import { lossGraph } from "../../../training/network/step_graph.ts";
import { tinyModel } from "../../runtime/network/tiny_model.ts";

const batch = pack([[1, 2, 3, 2, 5, 6, 1, 4], [4, 4, 7, 1], [9, 3, 8], [2, 9, 9, 5, 1]].map((tokens) => ({
  tokens: Uint16Array.from(tokens),
  learned: Uint8Array.from(tokens, (_, i) => Number(i >= 2)),
})));

for (const [name, tied, rank] of [["tied", true, 0], ["untied", false, 0], ["LoRA", true, 4]] as const) {
  Deno.test(`every gradient of a ${name} model agrees with finite differences`, async () => {
    const model = tinyModel({ tied });
    const banks = createBanks(model, rank ? { rank, seed: 1 } : undefined);
    const uniform = seeded(2);
    for (const { state: [weights] } of banks) noise(uniform, weights.length, 0.1).forEach((x, i) => weights[i] += x);
    const { graph, gradients } = lossGraph(model, banks);
    const trained = banks.flatMap((bank) => [...unpacked(bank)].map(([name, { data }]) => ({ bank, name, data })));
    for (const { name } of trained) graph.output(`gradient.${name}`, gradients.get(name)!);
    await using session = await openSession(graph, { threads: 1 });
    const run = () => session.run(feedsOf(banks, batch, 32));
    const outputs = await run();

    for (const { bank, name, data } of trained) {
      const gradient = outputs[`gradient.${name}`];
      const at = (i: number) => bank.kind === "embeddings" ? batch.words[Math.floor(i / 32)] * 32 + i % 32 : i;
      const length = Math.hypot(...gradient);
      const original = data.slice();
      // Along the gradient, which checks its size, and along a random direction, which checks its parts.
      for (
        const direction of [gradient.map((x) => x / length), noise(uniform, gradient.length, gradient.length ** -0.5)]
      ) {
        const lossAt = async (distance: number) => {
          direction.forEach((x, i) => data[at(i)] = original[at(i)] + distance * x);
          return (await run()).loss[0];
        };
        const measured = (await lossAt(0.01) - await lossAt(-0.01)) / 0.02;
        data.set(original);
        const claimed = direction.reduce((sum, x, i) => sum + x * gradient[i], 0);
        assert.ok(Math.abs(measured - claimed) < 1e-4 + 0.005 * Math.abs(claimed), `${name}: ${claimed}, ${measured}`);
      }
    }
  });
}

Deno.test("Muon makes a matrix nearly orthogonal, whatever its scale", async () => {
  const graph = new Graph();
  graph.output("y", orthogonalise(graph, graph.input("x", "float32"), { count: 1, rows: 8, columns: 32 }));
  await using session = await openSession(graph, { threads: 1 });
  for (const scale of [1e-4, 100]) {
    const data = noise(seeded(1), 256, scale).map((x, i) => i < 32 ? 20 * x : x);
    const { y } = await session.run({ x: { data, dims: [256] } });
    for (let a = 0; a < 8; a++) {
      for (let b = 0; b < 8; b++) {
        const dot = y.subarray(32 * a, 32 * a + 32).reduce((sum, x, i) => sum + x * y[32 * b + i], 0);
        assert.ok(Math.abs(dot - Number(a === b)) < 0.3, `rows ${a} and ${b}: ${dot}`);
      }
    }
  }
});
