import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { openBough, runJson } from "../../runtime/mod.ts";
import { boughProgram } from "./programs.ts";
import { atMost } from "./result.ts";
import { type Measurements, median, type Rig, wrongAmong } from "./rig.ts";
import { DEMO_TASK, numberFiles } from "./whole/number_files.ts";

/** A session that has loaded its model. */
interface Opened extends AsyncDisposable {
  /** Gives the result, or else the answer. */
  run(task: string): Promise<string | undefined>;
}

export function library(rig: Rig): Measurements {
  return demoThrough("the library", rig, async (dir) => {
    const bough = await openBough({ ...rig.apart, dir });
    await bough.ready();
    return {
      run: (task) => bough.start(task).result.then(runJson).then(({ result, answer }) => result ?? answer),
      [Symbol.asyncDispose]: bough.close,
    };
  });
}

export function mcp(rig: Rig): Measurements {
  return demoThrough("MCP", rig, async (dir) => {
    const { env, ...program } = boughProgram(rig, ["mcp", "--dir", dir]);
    const client = new Client({ name: "bench", version: "1" });
    const everything = { ...Deno.env.toObject(), ...env };
    await client.connect(new StdioClientTransport({ ...program, env: everything, stderr: "ignore" }));
    return {
      async run(task): Promise<string | undefined> {
        const { structuredContent } = await client.callTool({ name: "run", arguments: { task } });
        const { result, answer } = (structuredContent ?? {}) as { result?: string; answer?: string };
        return result ?? answer;
      },
      [Symbol.asyncDispose]: () => client.close(),
    };
  });
}

/** Each round has a new session, since one that has done the task before remembers the model's odds. */
async function* demoThrough(way: string, rig: Rig, open: (dir: string) => Promise<Opened>): Measurements {
  const { files, total } = numberFiles(3);
  const dir = rig.folder("demo", files);
  const answers: (string | undefined)[] = [];
  const rounds = await rig.rounds(5, async () => {
    await using parts = new AsyncDisposableStack();
    let session!: Opened;
    const opening = await rig.seconds(async () => session = parts.use(await open(dir)));
    return { opening, task: await rig.seconds(async () => answers.push(await session.run(DEMO_TASK))) };
  });
  yield { name: `Opening a session through ${way}`, value: median(rounds.map(({ opening }) => opening)), unit: "s" };
  yield {
    name: `Three-file demo through ${way}, model loaded`,
    value: median(rounds.map(({ task }) => task)),
    unit: "s",
    target: atMost(0.3),
    wrong: wrongAmong(answers, total),
  };
}
