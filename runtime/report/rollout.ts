import { type CallNode, earlierAttempts, type RunNode } from "../tree.ts";
import { faultName } from "./phrases.ts";
import { showArguments, showValue } from "./show_value.ts";

const VALUE_LIMIT = 500;

/** Every step, call and result of a run and its subagents, as indented text. */
export function rollout(run: RunNode): string {
  return [...earlierAttempts(run), run].flatMap(runLines).join("\n");
}

function runLines(run: RunNode): string[] {
  const body = [
    ...run.calls.flatMap((call, index) => [
      ...call.step === run.calls[index - 1]?.step ? [] : [`step ${call.step}`],
      ...indented(callLines(call)),
    ]),
    ...run.warnings.map((warning) => `warning: ${warning}`),
    `${run.status}${run.error ? ` (${run.error.error_type})` : ""}${run.answer && `: ${run.answer}`}`,
  ];
  return [
    `${run.role} ${run.id}${run.replaces ? `, in place of ${run.replaces}` : ""}: ${run.task}`,
    ...indented(body),
  ];
}

function callLines(call: CallNode): string[] {
  const { result, error } = call;
  return [
    `${call.id} ${call.tool} ${JSON.stringify(showArguments(call, VALUE_LIMIT))}`,
    ...indented([
      ...call.runs.flatMap(runLines),
      ...result ? [`= ${showValue(result.value, VALUE_LIMIT)}`] : [],
      ...error ? [`! ${faultName(error)}: ${error.message}`] : [],
    ]),
  ];
}

/** The later lines of a text sit deeper than its first, so that none can pass for a step or a result. */
function indented(lines: readonly string[]): string[] {
  return lines.flatMap((text) => text.split(/\r?\n/).map((line, index) => (index ? "  | " : "  ") + line));
}
