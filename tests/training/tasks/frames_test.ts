import assert from "node:assert/strict";
import { retold } from "../../../training/tasks/noise.ts";
import { pointBack } from "../../../training/tasks/pointing_back.ts";
import { Random } from "../../../training/tasks/random.ts";
import { Scene } from "../../../training/tasks/scene.ts";
import { withVariables, Wordings } from "../../../training/tasks/wordings.ts";

function secondWordings(rule, values) {
  const scene = new Scene(new Random(1), Wordings.of("training"));
  const first = { rule, values, flags: new Set(), lists: {}, parts: {} };
  return Array.from({ length: 100 }, () => pointBack(first, scene)).filter(Boolean)
    .map(({ rule, frame }) => ({ rule, words: withVariables(frame) }));
}

Deno.test("a second request says 'it' only where that can mean nothing but the file", () => {
  const copiesIt = ({ rule, words }) => rule === "copy" && /\bit\b/.test(words);
  const [afterReading, afterTotal] = ["read", "stat"].map((rule) => secondWordings(rule, { file: "a.txt" }));
  assert.ok(afterReading.some(copiesIt));
  assert.ok(afterTotal.length > 50 && !afterTotal.some(copiesIt));
  assert.ok(afterTotal.every(({ words }) => !words.includes("$file")));
  assert.deepEqual(secondWordings("stat", { file: "a.txt", dest: "b.txt" }), []);
});

Deno.test("a retold story keeps its construction, and swaps a word everywhere or nowhere", () => {
  const random = new Random(1);
  const frame = { parts: ["Walruses: I had ", { variable: "a" }, " walruses and sold a dozen"], flags: new Set() };
  const stories = Array.from({ length: 40 }, () => withVariables(retold(frame, random)));
  for (const story of stories) assert.match(story, /^(\w+): I had \$a \1 and sold a dozen$/);
  assert.ok(new Set(stories).size > 5);
});
