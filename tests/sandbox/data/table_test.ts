import assert from "node:assert/strict";
import * as fc from "fast-check";
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { outlineTable } from "../../../sandbox/data/mod.ts";
import { type Filter, type Query, STATISTICS, TESTS } from "../../../sandbox/data/query_types.ts";
import { parseBlock } from "../../../sandbox/data/table/csv.ts";
import { findLayout } from "../../../sandbox/data/table/layout.ts";
import { openText } from "../../../sandbox/data/text.ts";
import { SandboxError } from "../../../sandbox/fault.ts";
import { ask, fault, source } from "./ask.ts";

const COST: Query = { stat: "sum", column: "cost" };
const TRIPS = `date,from,to,nights,unit_price
2024-03-01,Leeds,York,2,10.50
2024-03-15,York,Leeds,3,20
2025-04-01,leeds,"Hull, East",5,"1,200.25"
`;
const nights = (...where: Filter[]) => ask(TRIPS, { stat: "sum", column: "nights", where });

Deno.test("a table gives the same sum and count however it was saved", async () => {
  for (
    const text of [
      "item,cost\na,1234.5\nb,-3\n",
      '\ufeffItem , COSTS \r\n"a, ""x""","1,234.50"\r\n\r\nb,(3)\r\n,\r\n',
      "sep=;\nitem;cost\na;1.234,50 €\nb;−3 €",
      "Repairs 2024\t\nPrinted\t2024-05-01\n\nitem\tcost (EUR)\na\t1 234,5\nb\t-3",
      'Repairs, "draft\nitem,cost,note\n"a\nb",1234.5,\nb,-3,x',
      'item, cost\n"a, b", "1,234.5"\nc, -3',
      "| item | cost |\n|---|---:|\n| a | 1234.5 |\n| b | -3 |",
      "item      cost\nbig lamp  1234.5\nvase      -3",
      "item qty cost\nlamp 2 1234.5\nvase 4 -3",
      "cost\n1234,5\n-3",
      "cost\n１２３４．５\n-3",
      ",cost,2023,2024\n0,1234.5,1,1\n1,-3,1,1",
      "item,cost\n,(GBP)\na,1234.5\nitem,cost\nb,-3\nTotal,1231.5\nExported by the shop",
    ]
  ) {
    assert.equal((await ask(text, COST)).result, "1231.5", text);
    assert.equal((await ask(text, { stat: "count" })).result, "2", text);
  }
});

Deno.test("a Windows-1252 table totals right", async () => {
  const bytes = Uint8Array.from(
    "item;cost\ncaf\xe9;1\xa0234,50\xa0\x80\nth\xe9;2 \x80\n",
    (byte) => byte.charCodeAt(0),
  );
  assert.equal((await ask(bytes)).result, "1236.5");
  assert.match((await ask(bytes, { by: "item" })).notes, /not UTF-8/);
});

Deno.test("content decides what is a table, and an outline gives its columns", async () => {
  assert.deepEqual(await outlineTable(source("when,item,cost\n2024-03-01,a,1\n2024-03-02,a,2", "a.txt")), {
    columns: [
      { name: "when", holds: "date", values: [] },
      { name: "item", holds: "text", values: ["a"] },
      { name: "cost", holds: "number", values: [] },
    ],
  });
  for (const text of ["1\n2\n", "1,2,3\n4,5,6", "rent,950\nfood,300\ngas,n/a\ntea,4", ""]) {
    assert.equal(findLayout(await openText(source(text))), undefined, text);
  }
  assert.equal(await outlineTable(source("\0")), undefined);
  assert.equal(await outlineTable(source("buy milk, eggs\nring Al, then Bo\nrest, read", "a.txt")), undefined);
});

Deno.test("totals are left out with a note, and a firm called Total is not", async () => {
  const subtotals = await ask("item,cost\na,1\nb,2\nSubtotal,3\nc,4\nd,5\n,9\nGrand total,12\n");
  assert.equal(subtotals.result, "12");
  assert.match(subtotals.notes, /line 4: left out "Subtotal".*2 more/);
  assert.match((await ask("item,cost\na,1\nb,2\nTotal,7")).notes, /add up to 3/);
  assert.equal((await ask("firm,cost\na,1\nTotal Energies,50")).result, "51");
  assert.equal((await ask("date,firm,cost\n2024-01-01,a,1\n2024-01-02,Total,50")).result, "51");
});

Deno.test("a cell that says it has no value is left out with a note, and any other is refused", async () => {
  const { result, notes } = await ask("item,cost\na,n/a\nb,4\nc,\nd,2", { stat: "mean" });
  assert.equal(result, "3");
  assert.match(notes, /line 2: .*"n\/a"\n.*line 4: .*no cost/);
  await fault(ask('item,cost\n"a\nb",1\nc,twelve\nd,2'), "AmbiguousDataError", /line 4: "twelve" in column cost/);
  await fault(ask("cost\n#DIV/0!\n1\n2"), "AmbiguousDataError", /line 2: "#DIV\/0!"/);
});

Deno.test("a table that reads two ways is refused with the line and the cause", async () => {
  for (
    const [text, message] of [
      ["item;cost\na;3\nb;1.234", /line 3: "1.234" could be/],
      ["item,cost\na,1,234\nb,3", /line 2: the row has 3 cells/],
      ["item,cost\na,$1\nb,£2", /line 3: .*£/],
      ["item,cost,currency\na,1,USD\nb,2,EUR", /line 3: .*EUR/],
      ['item,cost\na,1\n"b,2\nc,3', /line 3: a quote is never closed/],
      ['item,cost\na,1\n"b" x,2\n"c",3', /line 3: a quoted cell/],
      ["item,cost,cost\na,1,2", /rename one/],
    ] as const
  ) await fault(ask(text, COST), "AmbiguousDataError", message);
  const { candidates } = await fault(ask(TRIPS), "AmbiguousDataError", /name one/);
  assert.deepEqual(candidates, { of: "column", options: ["nights", "unit_price"] });
});

Deno.test("a column that only numbers the rows gives way, with a note", async () => {
  const { result, notes } = await ask("id,cost\n1,5\n2,6");
  assert.equal(result, "11");
  assert.match(notes, /cost was used and not id/);
});

Deno.test("a late cell settles the decimal mark and the order of dates for the rows before it", async () => {
  const text = `date;cost\n${"03/04/2024;1.000\n".repeat(20_000)}05/26/2024;0,5\n`;
  assert.deepEqual((await ask(text, { by: "month" })).result, [["2024-03", "20000000"], ["2024-05", "0.5"]]);
  assert.equal((await ask("cost;tax\n1.000;0,5", COST)).result, "1000");
});

Deno.test("day and month that could be swapped are refused only where the month matters", async () => {
  const text = "date,cost\n03/04/2024,1\n05/06/2024,2";
  await fault(ask(text, { by: "month" }), "AmbiguousDataError", /line 2: day and month/);
  assert.deepEqual((await ask(text, { by: "year" })).result, [["2024", "3"]]);
});

Deno.test("filters find their column, and come back as the file spells them", async () => {
  const { result, resolved } = await ask(TRIPS, {
    stat: "sum",
    column: "Unit Prices",
    where: [{ column: "FROM", test: "equals", value: "LEEDS" }, { test: "during", value: "2024" }],
  });
  assert.equal(result, "10.5");
  assert.deepEqual(resolved, {
    stat: "sum",
    column: "unit_price",
    where: [{ column: "from", test: "equals", value: "Leeds" }, { column: "date", test: "during", value: "2024" }],
  });
  assert.equal((await nights({ test: "contains", value: "hull" })).result, "5");
  assert.equal((await nights({ test: "at_least", value: "3" })).result, "8");
  assert.equal((await nights({ column: "to", test: "not", value: "york" })).result, "8");
  assert.equal((await nights({ column: "unit price", test: "equals", value: "10.5" })).result, "2");
  assert.equal((await nights({ test: "during", value: "March 2024" })).result, "5");
  assert.equal((await nights({ test: "above", value: "2024-03-01" })).result, "8");
});

Deno.test("a slip in a column or a value is a fault with the nearest ones, never 0", async () => {
  const column = await fault(ask(TRIPS, { stat: "sum", column: "nihgts" }), "NoMatchError", /nearest: "nights"/);
  assert.deepEqual(column.candidates, { of: "column", given: "nihgts", options: ["nights"] });
  const value = await fault(nights({ column: "to", test: "equals", value: "Yrok" }), "NoMatchError", /"Yrok"/);
  assert.deepEqual(value.candidates, { of: "value", given: "Yrok", options: ["York"] });
  await fault(nights({ test: "equals", value: "Leeds" }), "AmbiguousDataError", /from and to/);
  await fault(nights({ test: "during", value: "June" }), "NoMatchError", /where date is in June/);
  await fault(ask(TRIPS, { stat: "sum", column: "to" }), "NoMatchError", /holds no numbers/);
});

Deno.test("rows are grouped, multiplied and ranked", async () => {
  const result = async (query: Query) => (await ask(TRIPS, query)).result;
  assert.deepEqual(await result({ column: "nights", by: "from" }), [["Leeds", "7"], ["York", "3"]]);
  assert.deepEqual(await result({ stat: "count", by: "month", top: 1 }), [["2024-03", "2"]]);
  assert.equal(await result({ stat: "sum", column: "nights", times: "unit_price" }), "6082.25");
  assert.equal(await result({ stat: "mean", column: "nights", top: 2 }), "4");
  assert.deepEqual(await result({ column: "nights", bottom: 1 }), [["2024-03-01", "Leeds", "York", "2", "10.50"]]);
  assert.deepEqual(await result({ column: "unit_price" }), ["10.5", "20", "1200.25"]);
  assert.match((await ask("item,cost\na,5\nb,5", { top: 1 })).notes, /tie at 5/);
  await fault(result({ top: 0 }), "InvalidArgumentsError", /from 1/);
});

Deno.test("a result of too many rows is refused", async () => {
  await fault(ask(`item,cost\n${"a,1\n".repeat(100_001)}`, {}), "LimitExceededError", /100000 rows/);
});

Deno.test("the quick splitter gives the cells that the CSV library wrote", () => {
  const cell = fc.string({ unit: fc.constantFrom("a", "1", ",", ",", "\n", '"', "é"), maxLength: 3 });
  const rows = fc.array(fc.array(cell, { minLength: 2, maxLength: 4 }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(rows, fc.boolean(), (written, quotes) => {
      const block = `${Papa.unparse(written, { newline: "\n", quotes })}\n`;
      const read: string[][] = [];
      const { rest, nextLine } = parseBlock(block, ",", 1, (row) => read.push([...row]));
      assert.deepEqual({ read, rest, nextLine }, { read: written, rest: "", nextLine: block.split("\n").length });
    }),
    { seed: 1, numRuns: 2_000 },
  );
});

Deno.test("quoted cells that span lines survive the ends of blocks", async () => {
  const text = `item,cost\n${`"${"line\n".repeat(20)}""end""",0.1\n`.repeat(5_000)}x,oops\n`;
  await fault(ask(text), "AmbiguousDataError", /line 105002: "oops"/);
  assert.equal((await ask(text.replace("oops", "1"))).result, "501");
});

Deno.test("any amounts sum exactly in any delimiter and number style", async () => {
  const styles = fc.constantFrom([",", "en-US"], [";", "de-DE"], ["\t", "fr-FR"], [";", "de-CH"], [",", "en-IN"]);
  const cents = fc.array(fc.integer({ min: -1e9, max: 1e9 }), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(styles, cents, async ([delimiter, locale], amounts) => {
      const format = new Intl.NumberFormat(locale, { minimumFractionDigits: 2 });
      const rows = amounts.map((amount) => ["a, b", format.format(amount / 100)]);
      const { result } = await ask(Papa.unparse([["item", "cost"], ...rows], { delimiter }));
      assert.equal(result, String(amounts.reduce((sum, amount) => sum + amount) / 100));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("any text and any query give an answer or a typed fault", async () => {
  const piece = fc.constantFrom(
    ...'a|cost|Total|1|25|1,234|2.5|-|2024-03-01|03/04/24|$|n/a|,|,|;|\t| |"|\n|\n|\n'.split("|"),
  );
  const word = fc.constantFrom("a", "cost", "1", "March", "month", "Total");
  const query = fc.record({
    stat: fc.constantFrom(...STATISTICS),
    unit: fc.constantFrom("numbers", "lines"),
    column: word,
    times: word,
    by: word,
    top: fc.constant(1),
    where: fc.array(fc.record({ test: fc.constantFrom(...TESTS), value: word }), { maxLength: 1 }),
  });
  const keys = fc.subarray(["stat", "unit", "column", "times", "by", "top", "where"] as const, { maxLength: 3 });
  const start = fc.constantFrom("", "a,cost\n", "a;cost\na;1\n");
  await fc.assert(
    fc.asyncProperty(
      start,
      fc.string({ unit: piece, maxLength: 20, size: "max" }),
      query,
      keys,
      async (start, text, query, keys) => {
        await ask(start + text, Object.fromEntries(keys.map((key) => [key, query[key]]))).then(
          ({ result }) => assert.doesNotMatch(JSON.stringify(result), /NaN|undefined|null/),
          (error) => assert.ok(error instanceof SandboxError && !/undefined/.test(error.message), error),
        );
      },
    ),
    { seed: 1, numRuns: 3_000 },
  );
});

Deno.test("a note on the choice of column outlasts a second reading of the file", async () => {
  const { result, notes } = await ask("id;cost\n1;1.000\n2;0,5");
  assert.equal(result, "1000.5");
  assert.match(notes, /cost was used and not id/);
});

Deno.test("a date with points has its day first, unless another in its column shows otherwise", async () => {
  const months = async (...dates: string[]) =>
    (await ask(`date,cost\n${dates.map((date) => `${date},1\n`).join("")}`, { by: "month" })).result;
  assert.deepEqual(await months("03.04.2024", "05.04.2024"), [["2024-04", "2"]]);
  assert.deepEqual(await months("03.04.2024", "03.25.2024"), [["2024-03", "2"]]);
  await fault(months("03.04.2024", "03.25.2024", "25.03.2024"), "AmbiguousDataError", /line 2: day and month/);
  assert.equal((await nights({ test: "at_least", value: "02.03.2024" })).result, "8");
});

Deno.test("what follows an amount with a currency sign is part of its unit", async () => {
  await fault(ask("item,cost\na,$5m\nb,$300"), "AmbiguousDataError", /line 3: .*in \$m/);
  await fault(ask("item,cost\na,$5m\nb,300"), "AmbiguousDataError", /line 2: .*in \$m/);
  await fault(ask("item,cost\na,$5 USD\nb,$3 CAD"), "AmbiguousDataError", /line 3: .*CAD/);
  assert.equal((await ask('item,cost\na,"$1,000 USD"\nb,$3')).result, "1003");
});

Deno.test("a filter may leave out the total, which is left out anyway", async () => {
  const where = [{ test: "not", value: "Total" }];
  assert.equal((await ask("item,cost\na,1\nb,2\nTotal,3", { stat: "sum", where })).result, "3");
  assert.equal((await ask("rent 1\nfood 2\nTotal 3", { stat: "sum", where }, "a.txt")).result, "3");
});

Deno.test("a slip in a name that starts like a total is still a fault", async () => {
  const where = [{ test: "not", value: "Total Energis" }];
  const table = "firm,cost\na,1\nTotal Energies,50";
  await fault(ask(table, { stat: "sum", where }), "NoMatchError", /nearest: "Total Energies"/);
});

Deno.test("rows leave a semicolon table only with their decimal marks settled", async () => {
  const where = [{ column: "item", test: "equals", value: "a" }];
  const doubtful = "item;cost\na;1.234\n";
  await fault(ask(doubtful, { where }), "AmbiguousDataError", /line 2: "1.234" could be 1234 or 1.234/);
  const filler = "b;5\n".repeat(50_000);
  assert.deepEqual((await ask(`${doubtful}${filler}c;2,5`, { where })).result, [["a", "1234"]]);
  assert.deepEqual((await ask(`${doubtful}${filler}c;2.5`, { where })).result, [["a", "1.234"]]);
});
