import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { call, finish, pointTo, runJson, say, type Script, scriptedModel, showValue } from "../../runtime/mod.ts";
import { fieldOf, type Pointer } from "../../runtime/values.ts";
import { outputOf, ROOT, workspace } from "../workspace.ts";

const factorer: Script = function* ({ task }) {
  const factors: Pointer[] = [];
  let n: number | Pointer = Number(/\d+/.exec(task)![0]);
  while (true) {
    const [step] = yield call("factor_step", { n });
    if ("fault" in step) return say(`factor_step failed: ${step.fault.message}`);
    factors.push(pointTo(step, "factor"));
    if (showValue(fieldOf(step.result.value, "remaining")!, 10) === "1") return finish(factors);
    n = pointTo(step, "remaining");
  }
};

/** Asks each role in turn and, like a careless model, makes the answer up if all fail. */
const coordinator = (n: number, roles: string[]): Script =>
  function* () {
    for (const role of roles) {
      const [asked] = yield call("ask", { role, task: `factor ${n}` });
      if ("result" in asked) return finish(pointTo(asked));
    }
    return say("Both failed, but 720 = 2 × 2 × 2 × 2 × 3 × 3 × 5.");
  };

async function factoring(task: string, agent: Script, role?: string) {
  using space = workspace();
  const model = scriptedModel({
    agent,
    quick_factorer: factorer,
    thorough_factorer: factorer,
    direct_factorer: factorer,
  });
  await using bough = await space.open({ model, role, agents: [join(ROOT, "examples", "factoring")] });
  return runJson(await bough.start(task).result);
}

Deno.test("1024 is re-routed after quick_factorer really runs out of steps", async () => {
  const run = await factoring("factor 1024", coordinator(1024, ["quick_factorer", "thorough_factorer"]));
  const [quick, thorough] = run.calls;
  assert.deepEqual([quick.error?.error_type, quick.error?.subagent], ["MaxStepsReachedError", "quick_factorer"]);
  assert.deepEqual([quick.runs[0].calls.length, thorough.runs[0].calls.length], [3, 10]);
  assert.deepEqual([run.status, run.result, run.warnings], ["done", Array(10).fill(2).join(", "), []]);
});

Deno.test("720 fails twice in two ways, and no factors are given", async () => {
  const run = await factoring("factor 720", coordinator(720, ["quick_factorer", "broken_factorer"]));
  assert.deepEqual(run.calls.map(({ error }) => error?.error_type), ["MaxStepsReachedError", "RoleBuildError"]);
  assert.equal(run.status, "failed");
  assert.match(run.answer, /quick_factorer[^]*broken_factorer/);
  assert.doesNotMatch(run.answer, /×/);
});

Deno.test("factor_step with n = 1, called directly, gives a fault without a subagent, which the run reports", async () => {
  const run = await factoring("call factor_step with n = 1", [], "direct_factorer");
  assert.deepEqual(run.calls[0].error, {
    error_type: "ToolError",
    message: "n must be greater than 1 to factor; got 1",
  });
  assert.match(run.answer, /n must be greater than 1/);
});

Deno.test("the library example runs as its page shows it, in at most 30 lines", async () => {
  using space = workspace();
  const file = join(ROOT, "examples", "library", "main.ts");
  const source = readFileSync(file, "utf8");
  assert.ok(source.trimEnd().split("\n").length <= 30);
  assert.ok(readFileSync(join(ROOT, "docs", "library.md"), "utf8").includes(source));
  const { code, out } = await outputOf(
    new Deno.Command(Deno.execPath(), {
      args: ["run", "--no-prompt", "--allow-read", "--allow-write", "--allow-env", "--allow-sys", file],
      env: { BOUGH_HOME: space.home, BOUGH_CONFIG: space.home },
      stdout: "piped",
      stderr: "piped",
    }).spawn(),
  );
  assert.equal(code, 0);
  assert.match(out, /calls count_words[^]*count_words \{"path":"poem.txt"\}\s+= 7\n/);
});

Deno.test("another project links the library, and runs the embedded model", async () => {
  using space = workspace({
    "dir/main.ts": `import { openBough } from "bough";
      await using bough = await openBough({ files: { "a.txt": "40 2" } });
      console.log((await bough.start("add up a.txt").result).answer);`,
  });
  space.write("dir/deno.json", JSON.stringify({ links: [relative(space.dir, ROOT)], unstable: ["worker-options"] }));
  const grants = ["read", "write", "env", "sys", "ffi"].map((name) => `--allow-${name}`);
  const { out } = await outputOf(
    new Deno.Command(Deno.execPath(), {
      args: ["run", "--no-prompt", ...grants, "main.ts"],
      cwd: space.dir,
      env: space.env,
      stdout: "piped",
      stderr: "piped",
    }).spawn(),
  );
  assert.match(out, /is 42/);
});
