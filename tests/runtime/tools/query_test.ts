import assert from "node:assert/strict";
import { QUERY } from "../../../runtime/tools/query.ts";
import { toValue, valueText } from "../../../runtime/value_text.ts";
import { CONTEXT, file } from "./data_context.ts";

const query = (args: Record<string, unknown>) => QUERY.run(args, CONTEXT);

Deno.test("a query's label says exactly what was computed", async () => {
  const trips = file("trips.csv");
  for (
    const [args, label, text] of [
      [
        { of: trips, stat: "sum", where: [{ test: "equals", value: "leeds" }] },
        "the sum of nights in trips.csv where from is Leeds",
        "7",
      ],
      [
        { of: trips, stat: "count", where: [{ test: "above", value: 2 }] },
        "the number of rows in trips.csv where nights is above 2",
        "2",
      ],
      [
        { of: trips, stat: "count", column: "nights", where: [{ test: "above", value: 2 }] },
        "the number of rows in trips.csv where nights is above 2",
        "2",
      ],
      [{ of: trips, by: "month" }, "the sum of nights by month in trips.csv", "month,nights\n2024-03,11\n2024-04,5"],
      [{ of: trips, by: "from", top: 1 }, "the top from by the sum of nights in trips.csv", "from,nights\nYork,9"],
      [{ of: trips, bottom: 1 }, "the bottom row by nights in trips.csv", "date,from,nights\n2024-03-01,Leeds,2"],
      [{ of: file("a.txt"), stat: "sum", top: 2 }, "the sum of the top 2 numbers in a.txt", "5"],
      [{ of: file("a.txt"), stat: "mean" }, "the mean of the numbers in a.txt", "2"],
      [{ of: file("note.txt"), stat: "count", unit: "lines" }, "the number of lines in note.txt", "3"],
      [
        { of: file("note.txt"), where: [{ test: "contains", value: "bo" }] },
        "the lines in note.txt where the line contains bo",
        "ring Bo",
      ],
    ] as const
  ) {
    const result = await query(args);
    assert.deepEqual([result.label, valueText(result.value)], [label, text]);
  }
});

Deno.test("a text is taken as a path, and the file and its notes are passed on", async () => {
  const { value, files, warnings } = await query({ of: { label: "", value: toValue("gaps.txt") }, stat: "sum" });
  assert.deepEqual([valueText(value), files, warnings?.length], ["3", ["gaps.txt"], 1]);
});

Deno.test("an earlier result can be queried again", async () => {
  const rows = await query({ of: file("trips.csv"), where: [{ test: "during", value: "March" }] });
  assert.equal(valueText((await query({ of: rows, stat: "max" })).value), "9");
  const named = { label: "the totals", value: toValue({ "a.txt": 6, "b.txt": 10 }) };
  assert.equal(valueText((await query({ of: named, top: 1 })).value), "name,value\nb.txt,10");
});

Deno.test("arguments of the wrong kind are refused", async () => {
  for (
    const args of [{ stat: "mode" }, { top: 1.5 }, { top: 1, bottom: 1 }, { where: [{ test: "above", value: "x" }] }]
  ) {
    await assert.rejects(query({ of: file("a.txt"), ...args }), { name: "InvalidArgumentsError" });
  }
});
