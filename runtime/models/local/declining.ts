import abilities from "./abilities.json" with { type: "json" };
import { wordsOf } from "./reading/pieces.ts";
import type { Reason } from "./symbols.ts";

type Cause = Reason | "unsure" | "unused" | "spared" | "long" | "absent" | "untaught";

const NEAREST = 3;

const EXPLANATIONS: Record<Cause, (subject: string) => string> = {
  unsupported: () => "I did not understand this as a file or number task that I can do.",
  condition: () => "Part of this task is a condition or a step that my tools cannot honour, so I did none of it.",
  failed: () => "A call failed, and I have no other way to do this.",
  unsure: () => "I am not sure enough of what this task asks for.",
  unused: (subject) => `I did not understand what to do with ${JSON.stringify(subject)}.`,
  spared: (name) =>
    `I could not be sure to leave ${JSON.stringify(name)} alone, so I did none of this. Name the files to change.`,
  long: () => "This task is too long for the embedded model. Put a long text in quotes, or use a larger --model.",
  absent: (role) => `This task needs the role ${role}, which is not loaded. Name its folder with --agents.`,
  untaught: (role) =>
    `The embedded model was not taught the role ${role}. Teach it with "bough train --teach" ` +
    "(docs/teaching.md), or use a larger --model.",
};

/** Says why a task was not done and, where rewording could help, the nearest things that can be. */
export function declineReason(cause: Cause, task: string, subject = ""): string {
  const explanation = EXPLANATIONS[cause](subject);
  if (!["unsupported", "condition", "unsure", "unused"].includes(cause)) return explanation;
  const words = new Set(wordsOf(task));
  const closeness = (ability: { words: string }): number =>
    ability.words.split(" ").filter((word) => words.has(word)).length;
  const nearest = abilities.toSorted((a, b) => closeness(b) - closeness(a)).slice(0, NEAREST);
  return [`${explanation} The nearest things that I can do:`, ...nearest.map(({ example }) => `  ${example}`)].join(
    "\n",
  );
}
