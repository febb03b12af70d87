import { MARKS } from "../../runtime/models/local/symbols.ts";
import type { Trace } from "../traces/trace.ts";

/** How far a word that no lesson has counts against a task, as a ratio of odds. */
const STRANGE_WORD = 0.1;
/** How much likelier a task's words must be in a lesson than in a built-in task. */
const LEAST_ODDS = 100;

/** The words and the kinds of slot in a trace's task. */
function wordsIn({ turns }: Trace): string[] {
  return turns[0].split(` ${MARKS.role} `)[0].split(" ").filter((symbol) => !/^<\d+>$/.test(symbol));
}

function frequencies(traces: readonly Trace[]): { of(word: string): number; once: number } {
  const counts = new Map<string, number>();
  const words = traces.flatMap(wordsIn);
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return { of: (word) => (counts.get(word) ?? 0) / words.length, once: 1 / words.length };
}

/**
 * The built-in traces teach the model to decline much, and a lesson may teach one of those very things. This finds the
 * declines that read like a lesson, by naive Bayes, so that the others can stay and keep the model careful.
 */
export function contradicting(lessons: readonly Trace[], builtIn: readonly Trace[]): (trace: Trace) => boolean {
  const [taught, usual] = [frequencies(lessons), frequencies(builtIn)];
  const oddsOf = (word: string): number => STRANGE_WORD + taught.of(word) / Math.max(usual.of(word), usual.once);
  return (trace) =>
    trace.turns[1].startsWith(MARKS.decline) &&
    wordsIn(trace).reduce((odds, word) => odds * oddsOf(word), 1) > LEAST_ODDS;
}
