import assert from "node:assert/strict";
import { join } from "node:path";
import { resultOf, timesAsFast } from "../../eval/bench/result.ts";
import { workspace } from "../workspace.ts";

Deno.test("bough bench NAME --json gives the figures, and skips a peer that is not installed", async () => {
  using space = workspace();
  const { code, out } = await space.bough("bench", "tasks", "--quick", "--json");
  assert.equal(code, 0, out);
  const { results } = JSON.parse(out);
  assert.equal(results.length, 5);
  for (const { value, unit, peer, ratio, skipped } of results) {
    assert.ok(value > 0 && unit.endsWith("/s"));
    assert.match(peer, /^llama\.cpp/);
    // Whoever runs the tests may have named an installation in BOUGH_LLAMA.
    assert.ok(
      Deno.env.get("BOUGH_LLAMA") ? ratio > 0 : ratio === null && skipped === "node-llama-cpp is not installed",
    );
  }
});

Deno.test("saved results are written between a page's marks, and a page without them is left alone", async () => {
  const peer = { name: "a | b", value: 2 };
  const results = [resultOf("some", { name: "Work $&", value: 3, unit: "tasks/s", peer, target: timesAsFast(2) })];
  using space = workspace({
    "dir/results.json": JSON.stringify({ version: 1, machine: "A machine", quick: false, results }),
    "dir/page.md": "Before\n<!-- figures -->\nstale\n<!-- end of figures -->\nAfter\n",
    "dir/plain.md": "No marks\n",
  });
  const write = (page: string) => space.bough("bench", "--from", "results.json", "--page", page);
  const read = (page: string) => Deno.readTextFileSync(join(space.dir, page));
  assert.deepEqual([(await write("page.md")).code, (await write("plain.md")).code], [0, 2]);
  assert.match(read("page.md"), /^Before\n<!-- figures -->\n\nA machine[^]*<!-- end of figures -->\nAfter\n$/);
  assert.ok(read("page.md").includes("| Work $& | 3 tasks/s | a \\| b | 2 tasks/s | 1.5× | ≥ 2×, MISSED |"));
  assert.doesNotMatch(read("page.md"), /stale/);
  assert.equal(read("plain.md"), "No marks\n");
});

Deno.test("an unknown benchmark is refused with the known ones", async () => {
  using space = workspace();
  const { code, err } = await space.bough("bench", "demo", "warp");
  assert.equal(code, 2);
  assert.match(err, /^bough: Unknown benchmark warp\. Choose from: terminal, demo, .*\n$/);
});
