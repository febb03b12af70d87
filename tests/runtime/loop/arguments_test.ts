import assert from "node:assert/strict";
import { adaptTool, call, say, showValue } from "../../../runtime/mod.ts";
import type { JsonSchema } from "../../../runtime/tools/tool.ts";
import type { Argument } from "../../../runtime/values.ts";
import { ask, handBack, rig } from "./rig.ts";

const LONG = "x".repeat(5000);

/** What a tool receives for its one argument, when r1 is 42 and r2 is a list of two long files. */
async function received(schema: JsonSchema, given: Argument) {
  let got: unknown;
  const tool = adaptTool<{ it: unknown }>("take", {
    description: "Takes it",
    parameters: { type: "object", properties: { it: schema } },
    run: ({ it }) => void (got = it),
  });
  const { calls } = await rig({
    tools: [tool],
    files: { "a.txt": LONG, "b.txt": LONG },
    scripts: {
      agent: [
        call("calc", { expression: "42" }),
        ask("files", "read", { each: "*.txt" }),
        call("take", { it: given }),
        say("Done."),
      ],
      *files({ task }) {
        return handBack(yield call("read", { path: task.split(" ")[1] }));
      },
    },
  }).run("go");
  const { result, error } = calls[2];
  return result && showValue(result.value, 9) === "done" ? got : error?.error_type;
}

Deno.test("an object with a ref of its own reaches the tool as it is", async () => {
  const declared = { type: "object", properties: { ref: { type: "string" } } };
  assert.deepEqual(await received(declared, { ref: "r1" }), { ref: "r1" });
  assert.deepEqual(await received({ type: "object" }, { head: { ref: "main" } }), { head: { ref: "main" } });
  assert.deepEqual(await received({}, { ref: "r1", sha: "abc" }), { ref: "r1", sha: "abc" });
});

Deno.test("a reference is followed at any depth, and an unknown one is a fault", async () => {
  assert.deepEqual(await received({ type: "object" }, { total: { ref: "r1" } }), { total: 42 });
  assert.equal(await received({ type: "object" }, { total: { ref: "r99" } }), "InvalidArgumentsError");
  assert.equal(await received({ type: "string" }, { ref: "main" }), "InvalidArgumentsError");
});

Deno.test("null is dropped, unless the tool takes it", async () => {
  assert.equal(await received({ type: "string" }, null), undefined);
  assert.equal(await received({ type: ["string", "null"] }, null), null);
});

Deno.test("a list of files is their whole text, and not their starts", async () => {
  assert.equal(await received({ type: "string" }, { ref: "r2" }), `a.txt: ${LONG}\nb.txt: ${LONG}`);
});
