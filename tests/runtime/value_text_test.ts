import assert from "node:assert/strict";
import { toValue, valueText } from "../../runtime/value_text.ts";
import { ask } from "../sandbox/data/ask.ts";

Deno.test("a saved table keeps formulas as text and negative numbers as numbers", () => {
  const rows = [["=1+1", "-3"], ["@x, y", "-1,200.50"], ["-2+3", "+4"], ["+cmd", "-"]];
  assert.equal(
    valueText({ kind: "table", columns: ["=name", "n"], rows }),
    `'=name,n\n'=1+1,-3\n"'@x, y","-1,200.50"\n'-2+3,+4\n'+cmd,-`,
  );
});

Deno.test("saved named items read back as their values, whatever digits the names hold", async () => {
  const text = valueText(toValue({ "week 1.txt": 5, "2024 plot02.txt": -1.5, "c.txt": 7 }));
  assert.equal(text, "week 1.txt: 5\n2024 plot02.txt: -1.5\nc.txt: 7");
  assert.deepEqual((await ask(text, {}, "out.txt")).result, ["5", "-1.5", "7"]);
});

Deno.test("JSON becomes a value with plain digits", () => {
  assert.equal(
    valueText(toValue([1e21, 1.5e-7, -0.5, "x", true, null])),
    "1000000000000000000000\n0.00000015\n-0.5\nx\ntrue\n",
  );
  assert.deepEqual(toValue({ a: "1" }), { kind: "list", items: [{ name: "a", value: { kind: "text", text: "1" } }] });
});
