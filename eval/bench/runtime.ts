import * as v from "valibot";
import { call, defineRole, defineTool, finish, openBough, pointTo, scriptedModel } from "../../runtime/mod.ts";
import type { RunNode } from "../../runtime/tree.ts";
import { atMost } from "./result.ts";
import { type Measurements, median, type Rig, withCommas, wrongAmong } from "./rig.ts";

const STEPS = 100;

const ECHO = defineTool({
  name: "echo",
  description: "Gives back its number",
  args: { n: v.number() },
  run: ({ n }) => ({ value: { kind: "number", digits: String(n) }, label: "the number" }),
});

const ROLES = [
  defineRole({ name: "caller", description: "Makes a call in each step", instructions: "Call.", tools: ["echo"] }),
  defineRole({ name: "asker", description: "Fans out", instructions: "Ask.", tools: ["ask"], asks: ["worker"] }),
  defineRole({ name: "worker", description: "Makes one call", instructions: "Call.", tools: ["echo"] }),
];

/** Neither the model nor the tool takes any time, so all that is timed is the loop's own. */
const MODEL = scriptedModel({
  *caller() {
    for (let n = 1; n < STEPS; n++) yield call("echo", { n });
    return finish(pointTo((yield call("echo", { n: STEPS }))[0]));
  },
  *asker({ task }) {
    return finish(pointTo((yield call("ask", { role: "worker", task: "echo", each: [`${task}/*`] }))[0]));
  },
  worker: [call("echo", { n: 1 }), ([echoed]) => finish(pointTo(echoed))],
});

export async function* runtime(rig: Rig): Measurements {
  const counts = rig.size([100, 1000, 10_000], [10, 100]);
  const names = counts.flatMap((count) => Array.from({ length: count }, (_, index) => `f${count}/${index}.txt`));
  const files = Object.fromEntries(names.map((name) => [name, ""]));
  await using bough = await openBough({ ...rig.apart, files, model: MODEL, roles: ROLES, tools: [ECHO] });

  async function each(
    { count, rounds, task, role }: { count: number; rounds: number; task: string; role: string },
    done: (run: RunNode) => readonly { error?: unknown }[],
  ): Promise<{ value: number; unit: string; wrong?: string }> {
    const answers: string[] = [];
    const times = await rig.rounds(rounds, () =>
      rig.seconds(async () => {
        const run = await bough.sessionIn(".").start(task, { role }).result;
        answers.push(run.error?.message ?? `${done(run).filter(({ error }) => !error).length} done`);
      }));
    return { value: 1000 * median(times) / count, unit: "ms", wrong: wrongAmong(answers, `${count} done`) };
  }

  const calling = await each({ count: STEPS, rounds: 51, task: "count", role: "caller" }, ({ calls }) => calls);
  yield { name: "The loop's cost for a call", target: atMost(0.2), ...calling };
  for (const count of counts) {
    const asking = await each({ count, rounds: 3, task: `f${count}`, role: "asker" }, ({ calls }) => calls[0].runs);
    yield { name: `The loop's cost for each of ${withCommas(count)} subagents`, target: atMost(1), ...asking };
  }
}
