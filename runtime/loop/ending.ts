import { type Fault, messageOf } from "../faults.ts";
import { changedFiles } from "../report/totals.ts";
import { failureReport } from "./answer/failure_report.ts";
import { boundedWarnings } from "./honesty/warnings.ts";
import type { Conclusion } from "./run.ts";
import { emit, type Run } from "./state.ts";

/**
 * Rolls back a run that was declined or is to be replaced, and records its end. False if its changes could not be
 * taken back: another attempt would then make them a second time.
 */
export async function endRun(run: Run, conclusion: Conclusion, { replaced }: { replaced: boolean }): Promise<boolean> {
  const { task, node } = run;
  const unwanted = "fault" in conclusion && (replaced || conclusion.fault.error_type === "DeclinedError");
  const rollBackWarnings = unwanted && node.changedWithin.size > 0 ? await rollBack(run) : [];
  const ending = "fault" in conclusion
    ? failure(run, conclusion.fault)
    : { status: "done" as const, ...conclusion.answer };
  emit(task, node.id, {
    type: "run_ended",
    ...ending,
    warnings: boundedWarnings([
      ...rollBackWarnings,
      ...ending.warnings,
      ...run.parent ? [] : task.warnings,
      ...node.calls.flatMap((call) => call.warnings),
    ]),
    tokens: run.meter?.tokens ?? 0,
    transcript: conclusion.transcript ?? "",
  });
  return rollBackWarnings.length === 0;
}

function failure(
  { node, stopper }: Run,
  error: Fault,
): { status: "failed" | "cancelled"; answer: string; error: Fault; figures: []; warnings: [] } {
  const status = stopper.fault?.error_type === "CancelledError" ? "cancelled" : "failed";
  return { status, answer: failureReport(node, error, changedFiles(node)), error, figures: [], warnings: [] };
}

/** Gives a warning if it failed. */
async function rollBack({ task, node }: Run): Promise<string[]> {
  const runs = [...new Set(node.changedWithin.values().map(({ run }) => run))];
  try {
    await task.session.sandbox.rollBack(runs);
  } catch (error) {
    const warning = `What ${node.role} changed could not be taken back: ${messageOf(error)}`;
    task.warnings.add(warning);
    return [warning];
  }
  emit(task, node.id, { type: "rolled_back", runs });
  return [];
}
