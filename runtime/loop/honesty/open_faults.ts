import { posix } from "node:path";
import type { Fault } from "../../faults.ts";
import { numberWords } from "../../number_words.ts";
import type { Call } from "../call.ts";
import { asFraction, figuresIn, fileNamesIn, namesPath } from "./mentions.ts";

interface Subjects {
  readonly files: Set<string>;
  readonly numbers: Set<string>;
}

interface OpenFault {
  readonly fault: Fault;
  readonly tool: string;
  readonly isChange: boolean;
  /** Those that no later call has succeeded on yet. Absent if the fault had none. */
  readonly subjects?: Subjects;
}

/** The faults that a run has not made good. See "How a run ends" in docs/faults.md. */
export class OpenFaults {
  #open: OpenFault[] = [];
  readonly #task: string;

  constructor(task: string) {
    this.#task = task;
  }

  get latest(): Fault | undefined {
    return this.#open.at(-1)?.fault;
  }

  /** Takes the calls of one step. They ran side by side, so none of them closes another's fault. */
  update(calls: readonly Call[]): void {
    for (const call of calls) if (call.node.result && this.#open.length > 0) this.#close(call);
    // Of one step's faults, the first counts as the latest: it is the one that a reader meets first.
    for (const call of calls.toReversed()) if (call.node.error) this.#add(call, call.node.error);
  }

  #add(call: Call, fault: Fault): void {
    const { tool } = call.node;
    const isChange = call.tool?.changes ?? call.kit.withheld.includes(tool);
    const subjects = this.#subjectsOf(call);
    if (subjects.files.size + subjects.numbers.size > 0) this.#open.push({ fault, tool, isChange, subjects });
    else if (isChange || tool === "ask") this.#open.push({ fault, tool, isChange });
  }

  #subjectsOf(call: Call): Subjects {
    // The failed parts of a fan-out count even if the task named them only by a pattern, or as "all the files".
    if (call.parts) return { files: new Set(call.parts.map(fileKey)), numbers: new Set() };
    const { files, numbers } = namedBy(call);
    const taskNumbers = new Set([
      ...figuresIn(this.#task).map(({ key }) => key),
      ...numberWords(this.#task).map(({ digits }) => digits),
    ]);
    return {
      files: new Set(files.values().filter((file) => namesPath(this.#task, file))),
      numbers: numbers.intersection(taskNumbers),
    };
  }

  #close(call: Call): void {
    const { node, parts = [] } = call;
    const { files, numbers } = namedBy(call);
    // A fan-out that names a file in order to leave it out has not succeeded on it.
    if (node.args.except && call.parts) files.clear();
    for (const path of [...node.result!.files, ...parts, ...call.changed]) files.add(fileKey(path));
    const canChange = call.tool!.changes || node.runs.some(({ changedWithin }) => changedWithin.size > 0);
    this.#open = this.#open.filter(({ tool, isChange, subjects }) => {
      if (!subjects) return tool !== node.tool;
      // Reading a file does not make good a failure to write it.
      if (isChange && !canChange) return true;
      for (const file of files) for (const name of this.#namesFor(file, subjects)) subjects.files.delete(name);
      for (const key of subjects.numbers) {
        if (numbers.has(key) || numbers.has(asFraction(key))) subjects.numbers.delete(key);
      }
      return subjects.files.size + subjects.numbers.size > 0;
    });
  }

  /** The subjects that a file stands for: "notes" and "notes.txt" may mean docs/notes.txt, unless the task names both. */
  #namesFor(file: string, subjects: Subjects): string[] {
    const { base, name } = posix.parse(file);
    const short = [base, name].filter((alias) => alias !== file && subjects.files.has(alias));
    return short.length > 0 && !namesPath(this.#task, file) ? [file, ...short] : [file];
  }
}

/** The files and numbers in a call's arguments. Those inside a text that is only to be written or found are none. */
function namedBy({ intake, tool }: Call): Subjects {
  const tasks = intake.literals.filter(({ format }) => format === "task");
  const sums = intake.literals.filter(({ text, format }) => format === "expression" || /^-?[\d.,]+$/.test(text));
  const quoted = tasks.flatMap(({ text }) => text.match(/(?<=")[^"\n]+\.\w+(?=")/g) ?? []);
  // A tool that takes a value, as `query` does, may be given a file's name for it.
  const values = tool?.changes
    ? []
    : intake.literals.filter(({ text, format }) => format === "value" && /\p{L}/u.test(text));
  const inTasks = [...quoted, ...tasks.flatMap(({ text }) => fileNamesIn(text))];
  return {
    files: new Set([...intake.paths, ...values.map(({ text }) => text), ...inTasks].map(fileKey)),
    numbers: new Set([
      ...[...tasks, ...sums].flatMap(({ text }) => figuresIn(text)).map(({ key }) => key),
      ...tasks.flatMap(({ text }) => numberWords(text)).map(({ digits }) => digits),
    ]),
  };
}

function fileKey(path: string): string {
  return posix.normalize(path).replace(/\/$/, "").toLowerCase();
}
