import type { Figure } from "../../events.ts";
import type { CallNode, RunNode } from "../../tree.ts";
import type { Reference, Value } from "../../values.ts";
import { impliedNumbers, type Mention, numberKey, readingsOf } from "./mentions.ts";

type Source = Figure["source"];

/** Results do not change, so each is read for its numbers once, and only if a figure has to be looked up. */
const numbersOf = new WeakMap<Reference | CallNode | RunNode, ReadonlySet<string>>();

/** Traces a figure that a run's model wrote to the user's task, or to a result that the run has seen. */
export class Provenance {
  readonly #run: RunNode;
  readonly #inputs: readonly Reference[];
  /** For a subagent, its parent's; for a top run, the session's earlier tasks. */
  readonly #outer: Provenance | readonly RunNode[];

  constructor(run: RunNode, inputs: readonly Reference[], outer: Provenance | readonly RunNode[]) {
    this.#run = run;
    this.#inputs = inputs;
    this.#outer = outer;
  }

  sourceOf({ text, key }: Mention): Source {
    const exact = this.#find((numbers) => numbers.has(key));
    if (exact) return exact;
    // "100,200" may be two figures.
    const parts = (text.includes(",") ? text.split(",") : [])
      .map((part) => this.#find((numbers) => numbers.has(numberKey(part))));
    if (parts[0] && parts.every(Boolean)) return parts[0];
    const places = text.split(".")[1]?.length;
    const rounded = places && this.#find((numbers) => numbers.values().some((exact) => roundsTo(exact, key, places)));
    return rounded || "unsupported";
  }

  #find(holds: (numbers: ReadonlySet<string>) => boolean): Source | undefined {
    const outer = this.#outer;
    const inTask = holds(taskNumbers(this.#run));
    if (outer instanceof Provenance) {
      // A subagent's task was written by a model, so a figure in it is only as good as it was for the parent.
      return (inTask ? outer.#find(holds) : undefined) ?? this.#findInResults(this.#run, holds);
    }
    if (inTask) return "task";
    for (const run of [this.#run, ...outer.toReversed()]) {
      const source = this.#findInResults(run, holds) ?? (holds(taskNumbers(run)) ? "task" : undefined);
      if (source) return source;
    }
  }

  #findInResults(run: RunNode, holds: (numbers: ReadonlySet<string>) => boolean): Source | undefined {
    const found = run.calls.findLast((call) => call.endedAt !== undefined && holds(callNumbers(call))) ??
      this.#inputs.find((input) => holds(remembered(input, () => resultNumbers(input))));
    return found && { call: found.id };
  }
}

/** The numbers that a value holds, as far as a model can have seen them. */
function valueNumbers(value: Value): string[] {
  switch (value.kind) {
    case "number":
      return [numberKey(value.digits)];
    case "text":
      return readingsOf(value.text);
    case "file":
      return [...readingsOf(value.start), String(value.file.size)];
    case "list":
      return [
        String(value.items.length),
        ...value.items.flatMap(({ name = "", value }) => [...readingsOf(name), ...valueNumbers(value)]),
      ];
    case "table":
      return [String(value.rows.length), ...[value.columns, ...value.rows].flatMap((row) => row.flatMap(readingsOf))];
  }
}

function remembered(key: Reference | CallNode | RunNode, read: () => readonly string[]): ReadonlySet<string> {
  let numbers = numbersOf.get(key);
  if (!numbers) numbersOf.set(key, numbers = new Set(read()));
  return numbers;
}

function taskNumbers(run: RunNode): ReadonlySet<string> {
  return remembered(run, () => [...readingsOf(run.task), ...impliedNumbers(run.task)]);
}

function resultNumbers({ value, label, unsupported }: Reference): string[] {
  return unsupported.length > 0 ? [] : [...valueNumbers(value), ...readingsOf(label)];
}

function callNumbers(call: CallNode): ReadonlySet<string> {
  return remembered(call, () => {
    const { result, error, warnings, runs } = call;
    // One unsupported figure in a subagent's text does not spoil the others in it.
    const tracedBelow = runs.flatMap(({ figures }) => figures).filter(({ source }) => source !== "unsupported")
      .map(({ text }) => numberKey(text));
    if (result) {
      // A warning about an unsupported figure quotes it.
      const quotesFigures = result.unsupported.length > 0 || runs.length > 0;
      return [...resultNumbers(result), ...tracedBelow, ...quotesFigures ? [] : warnings.flatMap(readingsOf)];
    }
    // A fault may echo what the model wrote, and a decline is all a model's own words.
    const echoed = new Set(readingsOf(JSON.stringify(call.args)));
    const stated = error!.error_type === "DeclinedError" ? [] : readingsOf(error!.message);
    return [...stated.filter((key) => !echoed.has(key)), ...tracedBelow];
  });
}

function roundsTo(exact: string, rounded: string, places: number): boolean {
  return Math.abs(Number(exact) - Number(rounded)) <= 0.5 * 10 ** -places * (1 + 1e-9);
}
