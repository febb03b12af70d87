import assert from "node:assert/strict";
import { join } from "node:path";
import { UsageError } from "../../../runtime/faults.ts";
import { Course, reconcile } from "../../../training/teaching/course.ts";
import { showTrace, type Trace } from "../../../training/traces/trace.ts";
import { tinyModel } from "../../runtime/network/tiny_model.ts";
import { workspace } from "../../workspace.ts";

const model = { ...tinyModel(), metadata: { roles: ["agent", "files", "math"], words: "the of" } };
const AGENTS = {
  "agents/roles/tally.md": "---\ndescription: Counts.\ntools: occurs, calc\n---\nCount.",
  "agents/tools/occurs.ts": `export default {
    description: "Counts a word.",
    parameters: { type: "object", properties: { path: { type: "string" }, word: { type: "string" } }, required: ["path", "word"] },
    run: async ({ path, word }, { files }) => ({ times: (await files.read(path)).split(word).length - 1 }),
  };`,
};
const LESSONS = `values:
  book: [book.txt]
  word: [whale, white whale, <words.person>]
files:
  book.txt: the white whale
rules:
  often: |
    {often|many times}
lessons:
  - role: tally
    ask: tally $word in $book
    calls:
      - tool: occurs
        args: { path: $book, word: $word }
        as: found
    answer: $found.times
    np: |
      the tally of $word in $book
    say: |
      # a comment
      how <often> is $word in $book
      tally $word in $book
`;

const FILLER: Trace = { role: "math", kind: "calc", turns: ["<formula> <0> <role> math", "calc <0> <run>"] };

async function shown(course: Course, tasks: number) {
  return (await course.alongside(new Array(4 * tasks).fill(FILLER), 1)).taught.map(showTrace);
}

async function open(lessons: string) {
  const space = workspace({ ...AGENTS, "lessons.yaml": lessons });
  await using parts = new AsyncDisposableStack();
  parts.use(space);
  const teaching = { file: join(space.root, "lessons.yaml"), agents: [join(space.root, "agents")] };
  const course = parts.use(await Course.open(teaching, model));
  return Object.assign(parts.move(), { course });
}

Deno.test("lessons become traces of the agent, of the new role, and of saving", async () => {
  await using opened = await open(LESSONS);
  const { course } = opened;
  assert.deepEqual(course.knowledge.roles, ["agent", "files", "math", "tally"]);
  assert.deepEqual(course.knowledge.taskWords, ["tally", "in"]);
  assert.deepEqual(course.knowledge.words.slice(0, 2), ["the", "of"]);
  const traces = await shown(course, 150);
  for (
    const pattern of [
      /<role> agent\] ask tally task tally <quote> white whale <quote> in <\d+> <run>/,
      /<role> tally\] occurs <\d+> <\d+> <run> \[<list> (<\d+>) times \S+\] <done> <field> \[\1 times\] <end>/,
      /ask tally .* write <\d+> <\d+> <run>/,
      /<role> tally\] <decline> unsupported/,
    ]
  ) assert.ok(traces.some((trace) => pattern.test(trace)), `${pattern}`);
  assert.deepEqual(await shown(course, 150), traces);
});

Deno.test("past its deadline, making traces stops with the mix as it should be", async () => {
  await using opened = await open(LESSONS);
  const { taught, builtIn } = await opened.course.alongside(new Array(9_000).fill(FILLER), 1, 0);
  assert.deepEqual([builtIn.length, taught.filter(({ kind }) => kind !== "asked").length], [2_000, 500]);
});

Deno.test("a bad lesson is refused with its line and the reason", async () => {
  const cases: [string, string, RegExp][] = [
    ["values:", "version: 2\nvalues:", /:1: version: this Bough reads version 1/],
    ["  book: [book.txt]", "  book: [book.txt]\n  book: [a]", /:3: duplicated mapping key/],
    ["    answer:", "    anser:", /:16: unknown field lessons.0.anser/],
    ["{often|many times}", "{often|many times", /:8: a \{ is never closed/],
    ["{often|many times}", "very <often>", /:8: the rule <often> uses itself/],
    ["role: tally", "role: talley", /:10: There is no role named talley/],
    ["tool: occurs", "tool: read", /:13: .* can call occurs, calc, but not read/],
    ["word: $word }", "text: $word }", /:13: there is no argument text, only path, word/],
    ["word: $word }", "word: whale }", /:13: the model cannot write "whale"/],
    ["ask: tally $word in", "ask: tally in", /:11: the calls use \$word, which this ask does not pass on/],
    ["$found.times", "$fond.times", /:16: \$fond.times is not a call's result/],
    ["$found.times", "$found.count", /:21: .* names a field that the result does not have/],
    ["how <often> is", "how <oftn> is", /:21: .*no rule <oftn>/],
    ["how <often> is", "how $much is", /:21: \$much has no samples under values/],
    ["      tally $word in $book\n", "      tally $word{ in $book|}\n", /:22: the lesson needs \$book/],
    ["book: [book.txt]", "book: [lost.txt]", /:21: ".*lost.txt.*", given to tally, failed: .*lost.txt/],
  ];
  for (const [good, bad, reason] of cases) {
    await assert.rejects(open(LESSONS.replace(good, () => bad)), (error: Error) => {
      assert.ok(error instanceof UsageError);
      assert.match(error.message, new RegExp(`lessons.yaml${reason.source}`));
      return true;
    });
  }
});

Deno.test("only the declines that read like a lesson are left out", () => {
  const trace = (kind: string, task: string, move: string): Trace => ({
    role: "agent",
    kind,
    turns: [`${task} <role> agent`, move],
  });
  const lesson = trace("lesson", "convert <number> <0> miles to km", "ask units");
  const clash = trace("decline", "convert <number> <7> miles to km", "<decline> unsupported");
  const others = [
    trace("decline", "convert <number> <0> dollars to euros", "<decline> unsupported"),
    trace("story", "<number> <0> miles to km", "ask math"),
    ...Array.from({ length: 100 }, () => trace("calc", "add <number> <0> to <number> <1>", "ask math")),
  ];
  assert.deepEqual(reconcile([lesson], [clash, ...others]), [lesson, ...others]);
});

Deno.test("every wording of the worked example runs", async () => {
  const folder = join(import.meta.dirname!, "../../../examples/teaching");
  await using course = await Course.open({ file: join(folder, "lessons.yaml"), agents: [folder] }, model);
  const traces = await shown(course, 60);
  assert.ok(traces.some((trace) => /calc <\d+> - <\d+> <run> \[<number> (<\d+>)\] loan \1 /.test(trace)));
});
