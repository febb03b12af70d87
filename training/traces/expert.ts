import { FaultError } from "../../runtime/faults.ts";
import { LocalContext, NO_THRESHOLDS } from "../../runtime/models/local/context.ts";
import { readTask } from "../../runtime/models/local/reading/mod.ts";
import { MARKS, SLOT_COUNT } from "../../runtime/models/local/symbols.ts";
import type { Brief, Context, Model, Move, Outcome } from "../../runtime/models/model.ts";
import type { Random } from "../tasks/random.ts";
import { Unusable } from "../tasks/request.ts";
import { Beyond, type Call, type Plan } from "./plan.ts";
import { EARLIER, Speller } from "./spelling.ts";
import { Recorder, type Trace } from "./trace.ts";

/** A model that knows the plan. It writes through the local model's own context, and records each run as a trace. */
export class Expert implements Model {
  readonly name = "expert";
  traces: Trace[] = [];
  /** Why the task's traces are of no use, if they are not. The loop would turn a throw into a fault. */
  problem?: Error;
  #top!: { kind: string; plan: Plan | Beyond };
  #asked: { role: string; task: string; plan: Plan }[] = [];
  readonly #references = new Map<Call, string>();

  constructor(private readonly random: Random, private readonly taskWords: readonly string[] = []) {}

  expect(kind: string, plan: Plan | Beyond): void {
    this.#top = { kind, plan };
    this.#asked = [];
    this.traces = [];
    this.problem = undefined;
  }

  async open(brief: Brief): Promise<Context> {
    const { role, task, depth, earlier } = brief;
    const asked = this.#asked.filter((ask) => ask.role === role.name);
    const own = asked.findLast((ask) => ask.task === task) ?? asked.findLast((ask) => task.startsWith(ask.task));
    const { kind, plan } = depth === 0 ? this.#top : { kind: "asked", plan: own!.plan };
    const writer = new Recorder();
    const firstSlot = this.random.chance(0.3) ? this.random.integer(0, SLOT_COUNT - 1) : 0;
    const context = new LocalContext(brief, (await readTask(brief))!, {
      writer,
      confidence: NO_THRESHOLDS,
      roles: [],
      taskWords: this.taskWords,
      firstSlot,
    });
    if (earlier.at(-1)?.result) this.#references.set(EARLIER, earlier.at(-1)!.result!.id);
    this.traces.push({ role: role.name, kind, turns: writer.turns });
    const moves = this.#moves(plan, context, writer, new Speller(context, brief, this.#references));
    return {
      tokens: 0,
      transcript: () => context.transcript(),
      close: () => context.close(),
      next: async (outcomes) => {
        try {
          return (await moves.next(outcomes)).value;
        } catch (error) {
          // The context itself refuses a move that is too long, as one over a dozen files can be.
          throw this.problem ??= error instanceof FaultError ? new Unusable(error.message) : error as Error;
        }
      },
    };
  }

  async *#moves(
    first: Plan | Beyond,
    context: LocalContext,
    writer: Recorder,
    speller: Speller,
  ): AsyncGenerator<Move, Move, readonly Outcome[]> {
    const say = (symbols: readonly string[]): Promise<Move> => {
      writer.dictate(symbols);
      return context.move();
    };
    if (first instanceof Beyond) return say([MARKS.decline, first.reason]);
    const used = new Set(first.steps.flatMap((step) => speller.step(step)));
    let lead = context.named.flatMap(({ symbol }) => used.has(symbol) ? [] : [MARKS.leave, symbol]);
    plans: for (const plan of inTurn(first)) {
      for (const step of plan.steps) {
        const move = await say([...lead, ...speller.step(step)]);
        if (move.kind !== "calls") throw new Unusable(JSON.stringify(move));
        lead = [];
        move.calls.forEach(({ args }, index) => {
          const { child } = step[index];
          if (child) this.#asked.push({ role: String(args.role), task: String(args.task), plan: child });
        });
        const outcomes = yield move;
        context.observe(outcomes);
        if (outcomes.some((outcome) => "fault" in outcome)) continue plans;
        outcomes.forEach((outcome, index) =>
          "result" in outcome && this.#references.set(step[index], outcome.result.id)
        );
      }
      const ending = await say(speller.ending(plan.results));
      if (ending.kind !== "finish") throw new Unusable(JSON.stringify(ending));
      return ending;
    }
    return say([MARKS.decline, "failed"]);
  }
}

function inTurn(plan?: Plan): Plan[] {
  return plan ? [plan, ...inTurn(plan.otherwise)] : [];
}
