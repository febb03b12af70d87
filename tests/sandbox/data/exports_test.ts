import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { outlineTable } from "../../../sandbox/data/mod.ts";
import type { Filter } from "../../../sandbox/data/query_types.ts";
import { ask, fault, source } from "./ask.ts";

const sumWhere = (...where: Filter[]) => ({ stat: "sum", where } as const);
const latin1 = (text: string) => Buffer.from(text, "latin1");
const MARCH = sumWhere({ test: "during", value: "March" });

Deno.test("an account's balances above the header do not hide the table", async () => {
  const top = "Name:,Current\nBalance:,£90.00\nAvailable:,£90.00\n\nDate,Shop,Paid out,Balance\n";
  for (const rows of [2, 3, 20]) {
    const { result, notes } = await ask(top + "2024-03-01,Mill,£5.00,£90.00\n".repeat(rows), {
      stat: "sum",
      column: "paid out",
    });
    assert.equal(result, String(5 * rows));
    assert.match(notes, /line 2: left out the figures above/);
  }
  await fault(ask("item,cost\nrent,1,200\ncar,1,500\nfood,20\n"), "AmbiguousDataError", /3 cells/);
});

Deno.test("a statement without a header is a table, so the digits of its shops are not added", async () => {
  const statement = '"03/25/2024","-10.50","*","","STORE 100 CARD 1234"\n"04/02/2024","-4.25","*","","STORE 7"\n';
  assert.deepEqual(await ask(statement).then(({ result, notes }) => [result, notes]), ["-14.75", ""]);
  assert.equal((await ask(statement, MARCH)).result, "-10.5");
  await fault(ask("2024-03-01,tea,3,97\n2024-03-02,jam,4,93\n"), "AmbiguousDataError", /column 3 and column 4/);
});

Deno.test("the accounting format's dash is zero", async () => {
  for (const [three, zero] of [[" $3.00 ", " $-   "], ["3 €", " -   € "]]) {
    assert.equal((await ask(`item,cost\na,${three}\nb,${zero}\n`, { stat: "mean" })).result, "1.5");
  }
});

Deno.test("a date may have a time zone, or be packed under a header that says so", async () => {
  for (
    const date of ["2024-03-01 14:01:11 -0500", "Mar 1, 2024 1:02:03 AM PST", "March 1, 2024 at 9:30 AM", "20240301"]
  ) {
    assert.equal((await ask(`Date,cost\n"${date}",3\n2024-04-01,4\n`, MARCH)).result, "3", date);
  }
  assert.equal((await ask("town,people\na,20240301\nb,1\n")).result, "20240302");
  assert.equal((await ask("rent 09:30 -1200\n", undefined, "a.txt")).result, "-1200");
});

Deno.test("a statement's opening and closing balances are never counted in silence", async () => {
  const { result, notes } = await ask("item,amount\nOpening balance,500\ntea,-20\nClosing balance,480\n");
  assert.equal(result, "480");
  assert.match(notes, /line 2: "Opening balance" was counted[^]*line 4: left out "Closing balance"/);
});

Deno.test("accented filters and columns match a Windows-1252 file, with a warning", async () => {
  const table = latin1("Stadt;Gebühr;Zahl\nMünchen;1,50;1\nKöln;2,00;1\nMunchen;4,00;1\nMünchen;8,00;1\n");
  for (
    const [test, value, total] of [["equals", "münchen", "9.5"], ["contains", "Kö", "2"], [
      "not",
      "Köln",
      "13.5",
    ]] as const
  ) {
    const { result, notes } = await ask(table, { ...sumWhere({ test, value }), column: "Gebühr" });
    assert.equal(result, total);
    assert.match(notes, /is not UTF-8/);
  }
  assert.equal(
    (await ask(latin1("café 3\ntea 4\n"), sumWhere({ test: "equals", value: "café" }), "a.txt")).result,
    "3",
  );
  assert.equal((await ask("who,n\nMüller,1\nMöller,2\n", sumWhere({ test: "equals", value: "Müller" }))).result, "1");
  assert.match((await ask(latin1("item,cost\na,£1\nb,¥2\n"))).notes, /currency signs are not UTF-8/);
});

Deno.test("notes keep their first entry, and leave out counts and phone numbers aloud", async () => {
  const text = "4 March 2024 dentist £45\n2024-03-05 2 coffees £5.60\nring Sam on 07700 900123\n";
  const { result, notes } = await ask(text, undefined, "a.txt");
  assert.equal(result, "50.6");
  assert.match(notes, /line 2: left out the 2 in[^]*line 3: left out "07700 900123"/);
  assert.equal((await ask("Paris, 3-5 May 2024\n\nhotel 240\ntrain 90\n", undefined, "a.txt")).result, "330");
  assert.equal((await ask("train 90\nhotel 3-5 May 2024 240\n", undefined, "a.txt")).result, "330");
  const filtered = await ask("bus 12 fare 3\ntea 4\n", sumWhere({ test: "contains", value: "bus" }), "a.txt");
  assert.match(filtered.notes, /line 1: every number/);
});

Deno.test("a list of labelled amounts is outlined by its labels, and answers to a general name", async () => {
  const list = "rent 950\nfood 20\nfood 30\nTotal 1000\n";
  assert.deepEqual(await outlineTable(source(list, "a.txt")), {
    columns: [{ name: "label", holds: "text", values: ["rent", "food"] }],
  });
  assert.equal(await outlineTable(source("ring Al\nbuy 2 eggs\nrest\nread 3 pages\n", "a.txt")), undefined);
  assert.equal((await ask(list, { stat: "sum", column: "expenses" }, "a.txt")).result, "1000");
  assert.equal((await ask("travel expenses 5\nrent 9\n", { stat: "sum", column: "expenses" }, "a.txt")).result, "5");
  await fault(ask(list, { stat: "sum", column: "gym" }, "a.txt"), "NoMatchError", /gym/);
});
