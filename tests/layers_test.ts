import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const ROOT = join(import.meta.dirname, "..");
const LAYERS = ["ui", "eval", "training", "runtime", "sandbox"];

const sources = LAYERS.flatMap((layer) =>
  readdirSync(join(ROOT, layer), { recursive: true }).filter((name) => /\.tsx?$/.test(name)).map((name) => {
    const path = join(ROOT, layer, name);
    return { layer, path, text: readFileSync(path, "utf8") };
  })
);

Deno.test("imports point down the layers only", () => {
  let checked = 0;
  for (const { layer, path, text } of sources) {
    for (const [, target] of text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)) {
      const [folder] = relative(ROOT, join(dirname(path), target)).split(sep);
      if (!LAYERS.includes(folder)) continue;
      assert.ok(LAYERS.indexOf(folder) >= LAYERS.indexOf(layer), `${path} imports ${target}`);
      checked++;
    }
  }
  assert.ok(checked > 100);
});

Deno.test("only the UI prints or imports Ink", () => {
  // A tool's child process reports to the supervisor on its own standard error.
  const inSupervisor = sources.filter(({ path }) => !path.includes(`${sep}child${sep}`));
  const printing = inSupervisor.filter(({ layer, text }) => layer !== "ui" && /console\.\w+\(|from "ink"/.test(text));
  assert.deepEqual(printing.map(({ path }) => path), []);
});
