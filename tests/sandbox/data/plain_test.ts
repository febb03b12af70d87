import assert from "node:assert/strict";
import { decodeText, nearest, runQuery } from "../../../sandbox/data/mod.ts";
import type { Query } from "../../../sandbox/data/query_types.ts";
import { ask, fault, source } from "./ask.ts";

const plain = (text: string | Uint8Array, query?: Query) => ask(text, query, "a.txt");

Deno.test("numbers are read however they are spelled and set apart, without a note", async () => {
  for (
    const [text, sum] of [
      ["0.1\n0.2", "0.3"],
      ["88 444 1146\r\n\r\n2\r", "1680"],
      ["99999999999999999999\n1", "100000000000000000000"],
      ["1,2,3\n4,5,6", "21"],
      ["10, 20, 30", "60"],
      ["1.5,2.5", "4"],
      ["12;13\n1,5;2", "28.5"],
      ["1,234.50\n1,000", "2234.5"],
      ["1.234\n2,5", "1236.5"],
      ["3.142\n2.718", "5.86"],
      ["$1,234", "1234"],
      ["12 €\n(12)\n−3\n1e3\n€ 5\n4-", "998"],
      ["1\u202f234,50\n1'000", "2234.5"],
      ["１２\n3", "15"],
      ["rent 1950\nfood 300.50", "2250.5"],
      ["rent: 950\nFlat 2: 50\n- 4\n1. tea 3\nbus - 2\nrefund -9", "1000"],
      ['rent,"1,950.50"\nfood,300', "2250.5"],
      ["week1 5\n2024-03-01 09:30 7\n3 March 2024: 8\nMarch 3, 2024 1\nMarch 4 tea 2", "23"],
      ["week 1 50\nweek 2 60", "110"],
      ["January 1500\nFebruary 2010\nMarch 1980", "5490"],
      ["Costs, March\nrent 12,50\nfood 3,20", "15.7"],
      ["rent 950\n12\n13", "975"],
    ]
  ) {
    const { result, notes } = await plain(text);
    assert.deepEqual({ text, result, notes }, { text, result: sum, notes: "" });
  }
});

Deno.test("a likely reading is taken, and the note gives its line", async () => {
  for (
    const [text, sum, note] of [
      ["1,234\n950", "2184", /line 1: .*thousands mark/],
      ["12,5\n3,25", "15.75", /line 1: .*decimal mark/],
      ["rent 950\nfood 300\nTotal 1250", "1250", /line 3: left out "Total"/],
      ["5\n6\n---\n11", "11", /line 4: left out a total/],
      ["5\n6\n7\n18", "36", /line 4: .*may be their total/],
      ["Budget 2024\n\nrent 950\nfood 3", "953", /line 1: left out the title/],
      ["Week 1\n5\n6", "11", /line 1: left out the title/],
      ["1\nn/a\n3\nn/a", "4", /line 2: left out "n\/a".*1 more/],
      ["12kg\n5k", "12", /line 2: left out "5k"/],
      ["7".repeat(5_000) + "\n12", "12", /line 1: left out "777/],
      ["3 apples for 12", "15", /line 1: every number/],
    ] as const
  ) {
    const { result, notes } = await plain(text);
    assert.equal(result, sum, text);
    assert.match(notes, note);
  }
});

Deno.test("a file that reads two ways is refused with the line and the cause", async () => {
  await fault(plain("\n1,234"), "AmbiguousDataError", /line 2: "1,234" could be 1234 or 1.234/);
  await fault(plain("100,200,300"), "AmbiguousDataError", /one number or several/);
  await fault(ask("10,20\n30,40"), "AmbiguousDataError", /one number or several/);
  await fault(plain("1 000\n2 500"), "AmbiguousDataError", /line 1: a space/);
  await fault(plain("$1\n2 €"), "AmbiguousDataError", /line 2: .*€.*\$/);
  await fault(plain("rent 950\nrise 5%"), "AmbiguousDataError", /percentage/);
  await fault(plain("total 5\na 2\nb 3"), "AmbiguousDataError", /line 1: .*rows below/);
});

Deno.test("a file with no numbers has no sum, and a count of none", async () => {
  for (const text of ["", "water the ferns\n", "week1 2024-03-01"]) {
    await fault(plain(text), "NoMatchError", /a.txt has no numbers/);
    assert.equal((await plain(text, { stat: "count" })).result, "0");
  }
});

Deno.test("a saved total reads back as its number", async () => {
  assert.equal((await plain("Total: 500\n")).result, "500");
});

Deno.test("every statistic is exact, or rounded to ten places", async () => {
  const stats = {
    sum: "17",
    mean: "5.6666666667",
    median: "4",
    stdev: "3.7859388972",
    min: "3",
    max: "10",
    count: "3",
  };
  for (const [stat, digits] of Object.entries(stats)) {
    assert.equal((await plain("10\n3\n4", { stat } as Query)).result, digits);
  }
  const long = "10000000000000000003\n10000000000000000000\n10000000000000000002\n5";
  assert.equal((await plain(long, { stat: "median" })).result, "10000000000000000001");
  await fault(plain("1", { stat: "stdev" }), "CalculationError", /two numbers/);
});

Deno.test("lines are counted with or without the blank ones, and filtered", async () => {
  const text = "ask Tariq\n\nERROR one\nan error";
  assert.equal((await plain(text, { stat: "count", unit: "lines" })).result, "4");
  assert.equal((await plain(`${text}\n`, { stat: "count", unit: "filled_lines" })).result, "3");
  assert.deepEqual((await plain(text, { where: [{ test: "contains", value: "error" }] })).result, [
    ["ERROR one"],
    ["an error"],
  ]);
  const slip = await plain(text, { stat: "count", where: [{ test: "contains", value: "eror" }] });
  assert.equal(slip.result, "0");
  assert.match(slip.notes, /but one has "ERROR"/);
});

Deno.test("labelled and dated lines are filtered, grouped and ranked", async () => {
  const text = "Spending\n2024-03-01 Rent 5\n2024-04-01 rent 6\n2024-04-02 tea 1\n";
  const sum = async (query: Query) => (await plain(text, { stat: "sum", ...query })).result;
  assert.equal(await sum({ where: [{ test: "during", value: "April" }] }), "7");
  assert.equal(await sum({ where: [{ test: "equals", value: "RENT" }, { test: "above", value: "5" }] }), "6");
  assert.equal(await sum({ column: "rents" }), "11");
  assert.equal(await sum({ column: "spending" }), "12");
  assert.equal(await sum({ top: 2 }), "11");
  assert.deepEqual(await sum({ by: "month" }), [["2024-03", "5"], ["2024-04", "7"]]);
  assert.deepEqual(await sum({ by: "item" }), [["Rent", "11"], ["tea", "1"]]);
  assert.deepEqual((await plain(text, { bottom: 1 })).result, [["tea", "1"]]);
  const { candidates } = await fault(sum({ column: "tee" }), "NoMatchError", /column or label "tee"/);
  assert.deepEqual(candidates?.options, ["tea"]);
  await fault(plain("1\n2", { stat: "sum", where: [{ test: "during", value: "March" }] }), "NoMatchError", /no dates/);
});

Deno.test("text is decoded by its byte-order mark, wherever the chunks end", async () => {
  const text = "\ufeffcafé 1\r\n😀 2\r\n";
  const little = new Uint8Array(Uint16Array.from(text.split(""), (unit) => unit.charCodeAt(0)).buffer);
  const big = little.map((_, index) => little[index ^ 1]);
  for (const bytes of [new TextEncoder().encode(text), little, big]) {
    for (const size of [3, 4, 5]) {
      assert.equal((await Array.fromAsync(decodeText(source(bytes, "a.txt", size)))).join(""), text.slice(1));
      const { data } = await runQuery(source(bytes, "a.txt", size), { stat: "count", unit: "lines" });
      assert.deepEqual(data, { kind: "number", digits: "2" });
    }
  }
});

Deno.test("binary files and workbooks are unreadable", async () => {
  const zip = Uint8Array.of(0x50, 0x4b, 3, 4, 20, 0);
  await fault(ask(zip, undefined, "a.xlsx"), "UnreadableFileError", /save it as CSV/);
  await fault(ask(zip, undefined, "a.zip"), "UnreadableFileError", /binary/);
  await fault(ask("%PDF-1.4\n", undefined, "a.pdf"), "UnreadableFileError", /binary/);
});

Deno.test("the nearest options come closest first, without the far ones", () => {
  assert.deepEqual(nearest("Prise", ["nights", "prices", "price"]), ["price", "prices"]);
  assert.deepEqual(nearest("zzz", ["nights"]), []);
});

Deno.test("a line that a filter picks, but whose amount cannot be read, is left out aloud", async () => {
  const text = "rent 950\nrent 5k\ntea 3\nfood 2k";
  for (const test of ["equals", "contains"] as const) {
    const { result, notes } = await plain(text, { stat: "sum", where: [{ test, value: "rent" }] });
    assert.deepEqual([result, notes], ["950", 'a.txt, line 2: left out "5k", which is not plainly a number']);
  }
});

Deno.test("a word that scales an amount is never passed over in silence", async () => {
  assert.match((await plain("house £1.2 million\nfees £300")).notes, /line 1: .*without its "million"/);
});
