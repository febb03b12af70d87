import { FaultError } from "../../faults.ts";
import { counted } from "../../report/phrases.ts";
import type { Role } from "../../roles/role.ts";
import type { Run } from "../state.ts";
import { Countdown } from "./countdown.ts";

/** What one run may spend, and has spent. Each charge throws if it passes the run's budget or the task's. */
export class Meter {
  steps = 0;
  tokens = 0;
  /** Counts only the run's own work, so that a stuck subagent runs out of time before its parent does. */
  readonly ownTime: Countdown;
  readonly #wholeTime: Countdown;
  readonly #run: Run;
  readonly #maxSteps: number;
  readonly #maxTokens: number;

  constructor(run: Run, { budget }: Role) {
    const most = run.task.session.limits.run;
    const parent = run.parent?.meter;
    this.#run = run;
    this.#maxSteps = Math.min(budget.steps ?? (parent ? parent.#maxSteps : Infinity), most.steps ?? Infinity);
    this.#maxTokens = Math.min(budget.tokens ?? (parent ? parent.#maxTokens : Infinity), most.tokens ?? Infinity);
    this.ownTime = timeLimit(most.seconds, run.node.role, run);
    this.#wholeTime = timeLimit(budget.seconds, run.node.role, run);
  }

  chargeStep(calls: number): void {
    const { node, task } = this.#run;
    const { callsPerRun, tree } = task.session.limits;
    if (this.steps >= this.#maxSteps) {
      throw new FaultError("MaxStepsReachedError", overBudget(node.role, this.#maxSteps, "step"));
    }
    if (node.calls.length + calls > callsPerRun) {
      throw new FaultError("MaxStepsReachedError", overBudget(node.role, callsPerRun, "call"));
    }
    this.steps++;
    if (++task.spent.steps > (tree.steps ?? Infinity)) {
      task.stopper.stop({ error_type: "MaxStepsReachedError", message: overBudget("The task", tree.steps!, "step") });
    }
    this.#run.stopper.throwIfStopped();
  }

  /** Takes the context's size so far. */
  chargeTokens(tokens: number): void {
    const { node, task } = this.#run;
    const { tree } = task.session.limits;
    task.spent.tokens += tokens - this.tokens;
    this.tokens = tokens;
    if (task.spent.tokens > (tree.tokens ?? Infinity)) {
      task.stopper.stop({
        error_type: "MaxTokensReachedError",
        message: overBudget("The task", tree.tokens!, "token"),
      });
    }
    this.#run.stopper.throwIfStopped();
    if (tokens > this.#maxTokens) {
      throw new FaultError("MaxTokensReachedError", overBudget(node.role, this.#maxTokens, "token"));
    }
  }

  [Symbol.dispose](): void {
    this.ownTime.pause();
    this.#wholeTime.pause();
  }
}

export function timeLimit(seconds: number | undefined, who: string, { stopper }: Pick<Run, "stopper">): Countdown {
  return new Countdown(
    seconds,
    () => stopper.stop({ error_type: "TimeoutError", message: overBudget(who, seconds!, "second") }),
  );
}

function overBudget(who: string, budget: number, unit: string): string {
  return `${who} did not finish within its budget of ${counted(budget, unit)}`;
}
