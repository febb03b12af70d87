import assert from "node:assert/strict";
import { join } from "node:path";
import { defineRole } from "../../../runtime/roles/define.ts";
import { loadRoles } from "../../../runtime/roles/load.ts";
import type { Role } from "../../../runtime/roles/role.ts";
import { toolsFor } from "../../../runtime/roles/toolbox.ts";
import { call, finish, pointTo, scriptedModel } from "../../../runtime/mod.ts";
import { workspace } from "../../workspace.ts";

const skill = (name: string) => `---\nname: ${name}\ndescription: About ${name}.\n---\nThe steps of ${name}.`;

Deno.test("every built-in role loads, and all of its tools exist", () => {
  const roles = loadRoles() as Map<string, Role>;
  assert.deepEqual([...roles.keys()], ["agent", "files", "math"]);
  assert.deepEqual(roles.get("agent")!.tools, ["ask", "write", "list"]);
  for (const role of roles.values()) {
    assert.deepEqual(toolsFor(role).map(({ name }) => name), role.tools.filter((name) => name !== "ask"));
  }
});

Deno.test("a Claude Code agent file saved on Windows loads, with its tools translated", () => {
  using space = workspace({
    "agents/reviewer.md":
      "\uFEFF---\r\nname: code-reviewer\r\ndescription: Reviews.\r\nmodel: sonnet\r\ncolor: red\r\n" +
      "tools: Read, Grep, Glob, Bash(git diff:*), Write, Task(math, files)\r\ndisallowedTools: Write\r\nmaxTurns: 7\r\n" +
      "---\r\nReview it.\r\n",
  });
  assert.deepEqual(loadRoles([space.root]).get("code-reviewer"), {
    name: "code-reviewer",
    description: "Reviews.",
    instructions: "Review it.",
    tools: ["read", "search", "list", "ask"],
    asks: ["math", "files"],
    skills: [],
    budget: { steps: 7 },
    retries: 0,
  });
});

Deno.test("a malformed role file is named with its line, and the others still load", () => {
  const cases = {
    bare: ["No front matter.\n---\na: 1\n---\n", /bare\.md:1: .*front matter/],
    syntax: ["---\nname: syntax\ndescription: a: b\n---\n", /syntax\.md:3: /],
    typo: ["---\ndescription: x\ntools: calc\nstep: 3\n---\n", /typo\.md:4: unknown field step$/],
    count: ["---\ndescription: x\nsteps: many\n---\n", /count\.md:3: steps: /],
    silent: ["---\nsteps: 3\n---\n", /silent\.md:1: the field description is missing/],
    unskilled: ["---\ndescription: x\nskills: nope\n---\n", /unskilled\.md: There is no skill nope/],
  } as const;
  using space = workspace(
    Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [`roles/${name}.md`, text])),
  );
  const roles = loadRoles([space.root]);
  for (const [name, [, message]] of Object.entries(cases)) assert.match((roles.get(name) as Error).message, message);
  assert.equal((roles.get("math") as Role).name, "math");
});

Deno.test("a later folder's role replaces an earlier one, and its model's path starts from its file", () => {
  using space = workspace({
    "a/roles/math.md": "---\ndescription: First.\n---\n",
    "b/roles/math.md": "---\ndescription: Second.\nmodel: ../tuned\n---\n",
  });
  const math = loadRoles([join(space.root, "a"), join(space.root, "b")]).get("math") as Role;
  assert.deepEqual([math.description, math.model], ["Second.", join(space.root, "b", "tuned")]);
});

Deno.test("a role's own skills are preloaded, and the others are listed and loaded on demand", async () => {
  using space = workspace({
    "config/roles/cook.md": "---\ndescription: Cooks.\ntools: []\nskills: soup\n---\nCook.",
    "config/skills/soup/SKILL.md": skill("soup"),
    "config/skills/bread/SKILL.md": skill("bread"),
    "config/skills/bread/references/flour.md": "Rye.",
    "config/secret.md": "Not the skill's.",
  });
  const asked = [{ name: "bread" }, { name: "bread", file: "../../secret.md" }, {
    name: "bread",
    file: "references/flour.md",
  }];
  const cook = [
    ...asked.map((args) => call("skill", args as { name: string })),
    ([last]: never[]) => finish(pointTo(last)),
  ];
  await using bough = await space.open({ model: scriptedModel({ cook: cook as never }), role: "cook" });
  const { instructions } = bough.roles.get("cook") as Role;
  assert.match(instructions, /The steps of soup\.[^]*- bread: About bread\./);
  assert.doesNotMatch(instructions, /The steps of bread/);
  const { calls } = await bough.start("bake").result;
  assert.deepEqual(calls.map(({ result, error }) => result?.value ?? error?.error_type), [
    { kind: "text", text: "The steps of bread." },
    "FileNotFoundError",
    { kind: "text", text: "Rye." },
  ]);
});

Deno.test("a role that a program defines is checked as a file is", () => {
  assert.throws(() => defineRole({ name: "x", description: "X.", steps: 0 }), /Role x: steps: /);
  assert.deepEqual(defineRole({ name: "x", description: "X.", tools: [], asks: ["math"] }).tools, ["ask"]);
});
