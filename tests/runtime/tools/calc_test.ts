import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CALC } from "../../../runtime/tools/calc.ts";
import { QUERY } from "../../../runtime/tools/query.ts";
import { toValue, valueText } from "../../../runtime/value_text.ts";
import { CONTEXT, file } from "./data_context.ts";

const given = (label: string, json: unknown) => ({ label, value: toValue(json) });
const INPUTS = {
  a: file("a.txt"),
  b: file("b.txt"),
  trips: file("trips.csv"),
  x: given("the sum of the numbers in a.txt", 6),
  y: given("the sum of the numbers in b.txt", 10),
  seven: given("3 + 4", 7),
  each: given("the sum of the numbers in each of a.txt, b.txt and c.txt", { "a.txt": 6, "b.txt": 10, "c.txt": 10 }),
  names: given("the files", ["a.txt", "week 2.txt"]),
  nested: given("the given values", [1, [2, "3"], { four: "rent 4" }]),
  groups: await QUERY.run({ of: file("trips.csv"), by: "from" }, CONTEXT),
};

async function calc(expression: string, inputs: object = INPUTS) {
  const result = await CALC.run({ expression, inputs }, CONTEXT);
  return { ...result, text: valueText(result.value) };
}

async function assertResults(cases: Record<string, string>) {
  for (const [expression, text] of Object.entries(cases)) assert.equal((await calc(expression)).text, text, expression);
}

Deno.test("arithmetic is exact, in the usual order and in people's signs", () =>
  assertResults({
    "0.1 + 0.2": "0.3",
    "99999999999999999999 + 2": "100000000000000000001",
    "2 + 3 × 4 − 6 ÷ 2": "11",
    "3x4 x 2": "24",
    "-2^2 + 2**3^2 + 2^-1": "508.5",
    "1 / 2^20": "0.00000095367431640625",
    "-7 mod 3 + 7 % 4": "5",
    "$1,234.50 + €5 + 1e3 =": "2239.5",
    "abs(-3) + sqrt(1,024)": "35",
  }));

Deno.test("a result that does not terminate is rounded once, at the end", () =>
  assertResults({
    "2 / 3": "0.6666666667",
    "1 / 3 * 3": "1",
    "1 / 3 * 3e30 - 1e30": "0",
    "1 / 3e70": `0.${"0".repeat(70)}3333333333`,
    "10^70 / 3": `${"3".repeat(70)}.3333333333`,
    "2^0.5": "1.4142135624",
    "27^(1/3)": "3",
    "1000 * (1 + 5% / 12)^360": "4467.7443140061",
    "round(1 / 6 * 3)": "1",
    "round(1 / 3, 15)": "0.333333333333333",
    "round(-2.345, 2)": "-2.35",
    "round(1250, -2)": "1300",
  }));

Deno.test("percentages work as on a desk calculator", () =>
  assertResults({ "20%": "0.2", "50 + 20%": "60", "50 - 20% - 5": "35", "20% of 50": "10", "10% + 20%": "0.3" }));

Deno.test("commas group thousands or separate arguments, whichever is plain", () =>
  assertResults({
    "sum(1,2,3)": "6",
    "sum(100,200,300)": "600",
    "sum(1,200, 3)": "1203",
    "round(1234.567,2)": "1234.57",
  }));

Deno.test("statistics pool numbers, lists, tables, texts and files", () =>
  assertResults({
    "sum(a, b, 4)": "20",
    "mean(a, b)": "4",
    "median(a, b)": "2.5",
    "stdev(a, b)": "4.0824829046",
    "stdev(1, 2, 3, 10)": "4.0824829046",
    "max(a, trips) - min(a, trips)": "8",
    "sum(nested) + sum(groups)": "26",
    "count(names) + count(a) + count(trips)": "8",
    "b * 2": "20",
  }));

Deno.test("largest and smallest give the name, and every name on a tie", () =>
  assertResults({
    "smallest(each)": "a.txt: 6",
    "largest(each)": "b.txt: 10\nc.txt: 10",
    "largest(x, y)": "b.txt: 10",
    "largest(groups)": "York: 9",
    "largest(3, 4) + smallest(each)": "10",
  }));

Deno.test("a label says what was computed, in the inputs' own words", async () => {
  for (
    const [expression, label] of Object.entries({
      "58 * 77": "58 * 77",
      "sum(a)": "the sum of the numbers in a.txt",
      "x - y": "the sum of a.txt minus the sum of b.txt",
      "seven * 2": "(3 + 4) times 2",
      "round(mean(a), 2)": "the mean of the numbers in a.txt, rounded to 2 places",
      "sum(each)": "the total of a.txt, b.txt and c.txt",
      "sum(x, y)": "the total of a.txt and b.txt",
      "largest(each)": "the largest sum across a.txt, b.txt and c.txt",
      "largest(groups)": "the largest sum of nights by from in trips.csv",
      "count(names)": "the number of files",
      "count(trips)": "the count of rows in trips.csv",
    })
  ) assert.equal((await calc(expression)).label, label);
  const many = given("the sum of cost in each of the 40 files where item is tea", { "a.csv": 1, "b.csv": 2 });
  assert.equal((await calc("sum(many)", { many })).label, "the total of cost in the 40 files where item is tea");
});

Deno.test("the files that were read and their notes are passed on", async () => {
  const { files, warnings } = await calc("sum(gaps) + mean(gaps)", { gaps: file("gaps.txt"), unused: file("a.txt") });
  assert.deepEqual(files, ["gaps.txt"]);
  assert.deepEqual(warnings, ['gaps.txt, line 2: left out "n/a", which has no amount']);
});

Deno.test("what cannot be calculated is a fault that names the cause", async () => {
  for (
    const [expression, message] of [
      ["1 / (1 / 3 * 3 - 1)", /division by zero/],
      ["5 mod 0", /division by zero/],
      ["0^-1", /division by zero/],
      ["9^9^9", /1000 digits/],
      ["1.00000000000000000001^1e40", /1000 digits/],
      ["1e9999", /1000 digits/],
      ["1 / 3 * 1e80", /divide last/],
      ["sqrt(-1)", /negative/],
      ["2 +", /needs a number at its end/],
      ["(2", /closing bracket/],
      ["1,5 + 2", /two ways/],
      ["sum(1,200 + 3)", /two ways/],
      ["constructor", /not a number or an input/],
      ["eval(1)", /no function/],
      ["abs(1, 2)", /one number/],
      ["a * 2", /3 in a.txt/],
      ["(".repeat(5_000), /nested/],
      [`${"2^0.5+".repeat(501)}1`, /over 500/],
      ["1".repeat(10_001), /limit is 10000/],
    ] as const
  ) await assert.rejects(calc(expression), { name: "CalculationError", message }, expression.slice(0, 30));
  await assert.rejects(calc("sum(note)", { note: file("note.txt") }), { name: "NoMatchError" });
});

Deno.test("whole numbers of any length agree with BigInt", async () => {
  const whole = fc.bigInt({ min: -(10n ** 60n), max: 10n ** 60n });
  await fc.assert(
    fc.asyncProperty(whole, whole, whole.filter((c) => c !== 0n), async (a, b, c) => {
      assert.equal((await calc(`${a} * ${b} - ${c} + ${a * c} / ${c}`, {})).text, String(a * b - c + a));
    }),
    { seed: 1 },
  );
});
