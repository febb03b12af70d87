import assert from "node:assert/strict";

Deno.test("progress on a terminal that has gone does not stop the work", async () => {
  const script = `
    import { ProgressLines } from "${import.meta.resolve("../../../ui/plain/progress.ts")}";
    await new Response(Deno.stdin.readable).text();
    Deno.stderr.isTerminal = () => true;
    const progress = new ProgressLines();
    performance.now = () => Infinity;
    progress.show(() => ["working"]);
    progress.clear();`;
  const streams = { stdin: "piped", stdout: "null", stderr: "piped" } as const;
  const child = new Deno.Command(Deno.execPath(), { args: ["eval", script], env: { TERM: "xterm" }, ...streams })
    .spawn();
  await child.stderr.cancel();
  await child.stdin.close();
  assert.equal((await child.status).code, 0);
});
