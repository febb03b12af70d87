import { type Fault, FaultError, toFault } from "../faults.ts";
import type { Brief, Context, Move, Outcome } from "../models/model.ts";
import { type Answer, composeAnswer } from "./answer/answer.ts";
import { takeStep } from "./call.ts";
import { Meter } from "./control/budget.ts";
import { Progress } from "./control/progress.ts";
import { breakIfBusy, Turns } from "./control/turns.ts";
import { OpenFaults } from "./honesty/open_faults.ts";
import { emit, type Kit, type Run } from "./state.ts";

type Verdict = { readonly answer: Answer } | { readonly fault: Fault };

/** How a run's work came out, before it is rolled back or reported. */
export type Conclusion = Verdict & { readonly transcript?: string };

/** Waits for the run's turn, builds its role and plays it out. Never rejects. */
export async function work(run: Run): Promise<Conclusion> {
  const { task, node, stopper } = run;
  const turns = task.turns[run.depth] ??= new Turns(task.session.limits.concurrency);
  if (!await turns.take(stopper)) return { fault: stopper.fault! };
  try {
    const kit = await stopper.race(task.session.kit(node.role, run.onFallbackModel));
    using meter = run.meter = new Meter(run, kit.role);
    emit(task, node.id, { type: "run_started", model: kit.model.name });
    const context = await openContext(run, kit);
    const verdict = await converse(run, { kit, context, meter }).catch((error) => ({
      fault: stopper.fault ?? toFault(error, "ModelError"),
    }));
    return closeContext(run, context, verdict);
  } catch (error) {
    return { fault: stopper.fault ?? toFault(error, "RoleBuildError") };
  } finally {
    turns.release();
  }
}

/** The agent loop: the model moves, the tools answer, until the model ends the run or a limit does. */
async function converse(
  run: Run,
  { kit, context, meter }: { kit: Kit; context: Context; meter: Meter },
): Promise<Verdict> {
  const openFaults = new OpenFaults(run.node.task);
  const progress = new Progress();
  let outcomes: readonly Outcome[] = [];
  while (true) {
    await breakIfBusy();
    run.stopper.throwIfStopped();
    const move = await run.stopper.race(context.next(outcomes));
    meter.chargeTokens(context.tokens);
    if (move.kind !== "calls") return await judge(run, move, openFaults.latest);
    if (move.calls.length === 0) throw new FaultError("ModelError", "The model made no call, and gave no answer");

    meter.chargeStep(move.calls.length);
    const changesBefore = run.node.changedWithin.size;
    const calls = await takeStep(run, kit, move.calls);
    run.stopper.throwIfStopped();
    openFaults.update(calls);
    progress.check(calls.map(({ node }) => node), run.node.changedWithin.size > changesBefore);
    outcomes = calls.map(({ node: { result, error, warnings } }) => result ? { result, warnings } : { fault: error! });
  }
}

/** An open fault fails the run, whatever the model says. */
async function judge(run: Run, move: Exclude<Move, { kind: "calls" }>, open: Fault | undefined): Promise<Verdict> {
  if (open) return { fault: open };
  if (move.kind === "finish") return { answer: await run.stopper.race(composeAnswer(run, move)) };
  const candidates = run.node.calls.at(-1)?.error?.candidates;
  const message = move.reason.trim() || `${run.node.role} gave up, and gave no reason`;
  return { fault: { error_type: "DeclinedError", message, ...candidates && { candidates } } };
}

async function openContext(run: Run, kit: Kit): Promise<Context> {
  const opening = Promise.resolve(kit.model.open(briefFor(run, kit)));
  try {
    return await run.stopper.race(opening);
  } catch (error) {
    // A context that opens after its run was stopped must still give back its cache.
    opening.then((context) => context.close()).catch(() => {});
    throw error;
  }
}

function closeContext(run: Run, context: Context, verdict: Verdict): Conclusion {
  try {
    try {
      return { ...verdict, transcript: run.task.session.transcripts ? context.transcript() : "" };
    } finally {
      context.close();
    }
  } catch (error) {
    return "fault" in verdict ? verdict : { fault: toFault(error, "ModelError") };
  }
}

function briefFor(run: Run, { role, tools, subagents }: Kit): Brief {
  const { task, node, depth, inputs } = run;
  return {
    role,
    task: node.task,
    depth,
    inputs,
    earlier: run.parent ? [] : task.earlier.map(({ task, answer, result }) => ({ task, answer, result })),
    tools,
    subagents,
    folder: task.session.sandbox,
    signal: run.stopper.signal,
    onText(text: string): void {
      if (node.status === "running") emit(task, node.id, { type: "text", text });
    },
  };
}
