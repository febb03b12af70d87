import * as v from "valibot";
import type { Model, Move, Outcome } from "../../../runtime/models/model.ts";
import { call, finish, giveUp, pointTo, type Script, scriptedModel } from "../../../runtime/models/scripted.ts";
import type { Role } from "../../../runtime/roles/role.ts";
import { createSession, type SessionOptions } from "../../../runtime/session.ts";
import { CALC } from "../../../runtime/tools/calc.ts";
import { FILE_TOOLS } from "../../../runtime/tools/files.ts";
import { QUERY } from "../../../runtime/tools/query.ts";
import { defineTool, textArgument, type Tool } from "../../../runtime/tools/tool.ts";
import { toValue } from "../../../runtime/value_text.ts";
import type { Arguments } from "../../../runtime/values.ts";
import { memorySandbox, type SandboxOptions } from "../../../sandbox/mod.ts";

export const FACTOR_STEP = defineTool({
  name: "factor_step",
  description: "Takes out one prime",
  args: { n: v.number() },
  run({ n }) {
    if (n <= 1) throw new Error(`n must be greater than 1, not ${n}`);
    let factor = 2;
    while (n % factor !== 0) factor++;
    return { value: toValue({ factor, rest: n / factor }), label: `factor_step(${n})` };
  },
});

const NUMBER_IN = defineTool({
  name: "number_in",
  description: "Reads a file that holds one number",
  args: { path: textArgument("The file", "path") },
  async run({ path }, { sandbox }) {
    const { text } = await sandbox.text(await sandbox.open(path), { limit: 100 });
    return { value: { kind: "number", digits: text }, label: `the number in ${path}`, files: [path] };
  },
});

const HANG = defineTool({ name: "hang", description: "Never answers", args: {}, run: () => new Promise(() => {}) });

export interface Rig extends Partial<Pick<SessionOptions, "limits" | "earlier" | "onEvent">> {
  scripts: Record<string, Script>;
  files?: Record<string, string>;
  roles?: Record<string, Partial<Role> | Error>;
  tools?: Tool[];
  sandbox?: SandboxOptions;
  model?(scripted: Model): Model;
}

/** A session in which every scripted role may use every tool and ask every other role, unless `roles` says otherwise. */
export function rig({ scripts, files = {}, roles = {}, tools = [], model = (same) => same, ...options }: Rig) {
  const sandbox = memorySandbox(files, options.sandbox);
  const all = [...FILE_TOOLS, CALC, QUERY, FACTOR_STEP, NUMBER_IN, HANG, ...tools];
  const plain = { description: "", instructions: "", asks: ["*"], skills: [], budget: {}, retries: 0 };
  const toolNames = ["ask", ...all.map(({ name }) => name)];
  const session = createSession({
    ...options,
    sandbox,
    roles: new Map(
      Object.keys({ ...scripts, ...roles }).map((name) => {
        const role = roles[name];
        return [name, role instanceof Error ? role : { name, ...plain, tools: toolNames, ...role }];
      }),
    ),
    tools: (role) => all.filter(({ name }) => role.tools.includes(name)),
    model: () => model(scriptedModel(scripts)),
  });
  return { session, sandbox, run: (task: string) => session.start(task).result };
}

/** Finishes with the last call's result, or gives up if it failed. */
export function handBack([outcome]: readonly Outcome[]): Move {
  return "fault" in outcome ? giveUp("It failed") : finish(pointTo(outcome));
}

export function ask(role: string, task: string, more: Arguments = {}): Move {
  return call("ask", { role, task, ...more });
}

export function together(...moves: Move[]): Move {
  return { kind: "calls", calls: moves.flatMap((move) => move.kind === "calls" ? move.calls : []) };
}

/** Reads the number in the file that ends its task. */
export const reader: Script = function* ({ task }) {
  const name = task.slice(task.indexOf(" ") + 1);
  return handBack(yield call("number_in", { path: name.startsWith('"') ? JSON.parse(name) : name }));
};

export const factorer: Script = function* ({ task }) {
  const steps: Outcome[] = [];
  for (let n: Arguments[string] = Number(task.match(/\d+/));;) {
    const [step]: readonly Outcome[] = yield call("factor_step", { n });
    if ("fault" in step) return giveUp("It failed");
    steps.push(step);
    if (JSON.stringify(step.result.value).includes('"digits":"1"')) break;
    n = pointTo(step, "rest");
  }
  return finish(steps.map((step) => pointTo(step, "factor")));
};
