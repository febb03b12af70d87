import assert from "node:assert/strict";
import { wordValue } from "../../../runtime/loop/answer/wording.ts";
import { call } from "../../../runtime/models/scripted.ts";
import { toValue } from "../../../runtime/value_text.ts";
import { handBack, rig } from "./rig.ts";

const word = (label: string, plain: unknown) => wordValue({ label, value: toValue(plain) });

Deno.test("each kind of value is put into words", () => {
  assert.equal(word("the sum of nights in bookings.csv", 56), "The sum of nights in bookings.csv is 56.");
  assert.equal(word("", "Saved 465 to total.txt"), "Saved 465 to total.txt");
  assert.equal(word("a.txt, line 1", "hello\n"), "a.txt, line 1: hello");
  assert.equal(word("the files", []), "The files: none.");
  assert.equal(word("the files", ["a.txt", "b.txt"]), "The files:\na.txt\nb.txt");
  assert.equal(word("the largest total", { "coastal.txt": 1783 }), "The largest total is coastal.txt (1783).");
  assert.equal(word("the larger of a and b", { b: 3 }), "The larger of a and b is b (3).");
  assert.equal(word("the sum in a.txt", { "a.txt": 12 }), "The sum in a.txt is 12.");
  assert.match(word("the numbers", Array.from({ length: 250 }, (_, n) => n)), /99\.\n\(Only the first 100.*250 items/);
  const rows = [["Oslo", "7"], ["Montevideo", "1250"]];
  assert.equal(
    wordValue({ label: "the nights by city", value: { kind: "table", columns: ["city", "sum"], rows } }),
    "The nights by city:\ncity         sum\nOslo           7\nMontevideo  1250",
  );
});

Deno.test("a file is shown whole up to a limit, and a cut is stated", async () => {
  const show = async (
    text: string,
  ) => (await rig({ files: { "a.txt": text }, scripts: { agent: [call("read", { path: "a.txt" }), handBack] } }).run(
    "go",
  ));
  assert.equal((await show("buy milk\n")).answer, "a.txt: buy milk");
  assert.equal((await show("")).answer, "a.txt is empty.");
  assert.equal((await show("row\n".repeat(2000))).answer, `a.txt:${"\nrow".repeat(2000)}`);
  const long = await show("row 77\n".repeat(9000));
  assert.match(long.answer, /\n\(Only the start is shown, of 63000 bytes in all\.\)$/);
  assert.deepEqual(long.warnings, []);
});
