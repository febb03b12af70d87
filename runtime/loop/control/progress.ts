import { isDeepStrictEqual } from "node:util";
import { FaultError } from "../../faults.ts";
import type { CallNode } from "../../tree.ts";

/** In how many steps one call may have the same outcome. Appending a line a few times is a fair thing to ask for. */
const REPEATS = { plain: 3, changing: 10 };

/** Notices a run that makes the same call, with the same outcome, again and again. */
export class Progress {
  readonly #seen = new Map<string, { last: CallNode; times: number }>();

  /** Throws a `NoProgressError` if the step was one repeat too many. */
  check(calls: readonly CallNode[], changedFiles: boolean): void {
    const step = new Map(calls.map((call) => [call.tool + JSON.stringify(call.args), call]));
    // After a new change, it makes sense to look again at what was seen before.
    if (changedFiles && step.keys().some((key) => !this.#seen.has(key))) this.#seen.clear();
    let stuck: CallNode | undefined;
    let advanced = false;
    for (const [key, call] of step) {
      const before = this.#seen.get(key);
      const times = before && sameOutcome(before.last, call) ? before.times + 1 : 1;
      this.#seen.set(key, { last: call, times });
      advanced ||= times === 1;
      if (times >= (changedFiles ? REPEATS.changing : REPEATS.plain)) stuck = call;
    }
    if (!stuck || advanced) return;
    const outcome = stuck.error ? `fault (${stuck.error.error_type})` : "result";
    throw new FaultError(
      "NoProgressError",
      `${stuck.run.role} kept making the same ${stuck.tool} call, with the same ${outcome}`,
    );
  }
}

function sameOutcome(one: CallNode, other: CallNode): boolean {
  return one.error?.error_type === other.error?.error_type && isDeepStrictEqual(one.result?.value, other.result?.value);
}
