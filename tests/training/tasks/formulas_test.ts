import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { CALC } from "../../../runtime/tools/calc.ts";
import { canonicalFormula } from "../../../training/tasks/formulas.ts";

Deno.test("equal formulas get one spelling, in the wording's order", () => {
  assert.equal(canonicalFormula("$a * $b + $c", "$c, $b and $a"), "$b*$a+$c");
  assert.equal(canonicalFormula("$a * $b / 100", "$a percent of $b"), "$a%*$b");
  assert.equal(canonicalFormula("$a * (1 - $b / 100)", "$b% off $a"), "$a-$b%");
  assert.equal(canonicalFormula("$a - $a * $b / 100", "$b% off $a"), "$a-$b%");
});

Deno.test("no formula of the grammar changes its value by being respelled", async () => {
  const folder = new URL("../../../training/wordings/", import.meta.url);
  const text = readdirSync(folder).filter((name) => name.endsWith(".txt")).map((name) =>
    readFileSync(new URL(name, folder), "utf8")
  ).join("\n");
  const formulas = new Set(Array.from(text.matchAll(/^\[[^=\n]*=([^\]@\n]*)/gm), ([, formula]) => formula));
  assert.ok(formulas.size > 100);
  for (const formula of formulas) {
    const variables = [...new Set(formula.match(/\$\w+/g))];
    const valueOf = async (spelled) => {
      const expression = spelled.replace(/\$\w+/g, (variable) => [47, 11, 5, 3][variables.indexOf(variable)]);
      return (await CALC.run({ expression }, { limits: { expressionLength: 1000 } })).value.digits;
    };
    assert.equal(
      await valueOf(canonicalFormula(formula, variables.toReversed().join(" "))),
      await valueOf(formula),
      formula,
    );
  }
});
