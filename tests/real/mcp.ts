// Tries both directions against other programs from npm. See "What has been tried" in docs/mcp.md.
import assert from "node:assert/strict";
import { join } from "node:path";
import { mockProvider } from "../runtime/models/hosted/wire.ts";
import { outputOf, ROOT, workspace } from "../workspace.ts";

const REFERENCE_SERVER = "@modelcontextprotocol/server-everything@2026.8.31";
const INSPECTOR = "@modelcontextprotocol/inspector@0.16.8";

Deno.test("a role uses the tools of the reference server", async () => {
  await using provider = mockProvider("compatible");
  const mcpServers = { everything: { command: "npx", args: ["-y", REFERENCE_SERVER] } };
  using space = workspace({
    "config/config.json": JSON.stringify({ model: "compatible:m", baseUrl: provider.url, mcpServers }),
    "config/roles/trial.md": "---\ndescription: Tries tools\ntools: calc, mcp__everything\n---\nUse the tools.",
  });
  provider.script(
    { calls: [["calc", { expression: "37 * 24" }]] },
    { calls: [["mcp__everything__get-sum", { a: { ref: "r1" }, b: 12 }]] },
    ({ results }) => ({ text: results[1].value }),
  );
  const { code, out, err } = await space.bough("run", "37 * 24 + 12", "--role", "trial", "--value");
  assert.deepEqual([code, err], [0, ""]);
  assert.match(out, /888 and 12 is 900/);
});

Deno.test("the MCP Inspector hands bough mcp a task", async () => {
  await using provider = mockProvider("compatible");
  using space = workspace({ "config/config.json": JSON.stringify({ model: "compatible:m", baseUrl: provider.url }) });
  provider.script({ calls: [["write", { path: "a.txt", content: "hello" }]] }, { text: "Saved a.txt." });
  const bough = [Deno.execPath(), "run", "-A", join(ROOT, "main.ts"), "mcp", "--dir", space.dir];
  const request = ["--method", "tools/call", "--tool-name", "run", "--tool-arg", "task=save hello in a.txt"];
  const inspector = new Deno.Command("npx", {
    args: ["-y", INSPECTOR, "--cli", ...bough, ...request],
    cwd: space.root,
    env: { BOUGH_HOME: space.home, BOUGH_CONFIG: join(space.root, "config") },
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const { code, out, err } = await outputOf(inspector);
  assert.equal(code, 0, err);
  assert.equal(JSON.parse(out).structuredContent.status, "done");
  assert.equal(Deno.readTextFileSync(join(space.dir, "a.txt")), "hello");
});
