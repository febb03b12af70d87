// Another Bough process in the same folder: DIR HOME TASK append|churn.
import { openSandbox } from "../../sandbox/mod.ts";

const [dir, home, task, job] = Deno.args;
await using sandbox = await openSandbox({ dir, home });
for (let round = 0; job === "churn" || round < 15; round++) {
  const content = String(round % 10).repeat(300_000);
  await sandbox.change(
    job === "append"
      ? [{ kind: "append", path: "log.txt", content: `${task} ${round}\n` }]
      : ["a.txt", "sub/b.txt"].map((path) => ({ kind: "write", path, content, overwrite: true })),
    { task, run: task },
  );
  if (round === 0) console.log("started");
}
