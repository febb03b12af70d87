import { messageOf, UsageError } from "../../runtime/faults.ts";
import type { Encoder } from "../../runtime/models/local/encoder.ts";
import { Random } from "../tasks/random.ts";
import { Unusable } from "../tasks/request.ts";
import { Expert } from "../traces/expert.ts";
import type { Classroom } from "./classroom.ts";
import { frameOf, placeholdersOf } from "./draw.ts";
import type { Wording } from "./lesson_file.ts";
import { AGENT, type Syllabus, type Unit } from "./syllabus.ts";

/** Ways through each wording that are drawn, and tasks that are run until one ends well. */
const DRAWS = 60;
const RUNS = 8;

/** Runs every wording through the real loop, in its own role and through the agent. Throws at the first bad one. */
export async function checkWordings(syllabus: Syllabus, classroom: Classroom): Promise<number> {
  const random = new Random(0);
  const expert = new Expert(random, [...syllabus.taskWords]);

  function checkPlaceholders(wording: Wording, needs: ReadonlySet<string>): void {
    for (let draws = 0; draws < DRAWS; draws++) {
      const draft = syllabus.draft(random, { noisy: false });
      try {
        const [lacking] = needs.difference(placeholdersOf(frameOf(wording, draft.scene)));
        draft.word(wording);
        if (lacking) throw new Error(`the lesson needs $${lacking}, and this wording can be without it`);
      } catch (cause) {
        const reason = messageOf(cause).replace(/^no variable (\S+)/, "$1 has no samples under values");
        throw new UsageError(`${wording.place}: ${reason}`, { cause });
      }
    }
  }

  /** A sample may be meant to fail, so one task that ends well is enough. */
  async function checkRuns(unit: Unit, wording: Wording, role: string): Promise<void> {
    let failure = "";
    for (let runs = 0; runs < RUNS; runs++) {
      const draft = syllabus.draft(random, { noisy: false }).word(wording);
      if (draft.saving && role !== AGENT && !unit.needs.has("dest")) return;
      try {
        const { run } = await classroom.demonstrate([syllabus.exercise(unit, draft, role)], expert);
        if (run.status === "done") return;
        failure = `failed: ${(run.calls.find(({ error }) => error) ?? run).error?.message}`;
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        failure = explain(error);
      }
      failure = `${JSON.stringify(draft.text)}, given to ${role}, ${failure}`;
    }
    throw new UsageError(`${wording.place}: ${failure}`);
  }

  let count = syllabus.file.declines.length;
  for (const wording of syllabus.file.declines) checkPlaceholders(wording, new Set());
  for (const unit of syllabus.units) {
    for (const wording of [...unit.say, ...unit.np]) {
      checkPlaceholders(wording, unit.needs);
      for (const role of new Set([unit.role, AGENT])) await checkRuns(unit, wording, role);
      count++;
    }
  }
  return count;
}

function explain({ message }: Unusable): string {
  const [, symbol] = /^the grammar does not allow (".*?") after/.exec(message) ?? [];
  const isField = symbol === '"<field>"' || /<field> <\d+>$/.test(message);
  if (isField) return "names a field that the result does not have";
  if (symbol) return "has a value that is not read as its argument's type, such as a text or a formula for a number";
  return `cannot be followed: ${message}`;
}

/** The model sees a name in lower case, and only its first few tokens. */
export function checkNames(syllabus: Syllabus, roles: Iterable<string>, encoder: Encoder): void {
  const tools = syllabus.units.flatMap((unit) => unit.tools);
  const groups = [
    [...roles],
    tools.map(({ name }) => name),
    ...tools.map(({ parameters }) => Object.keys(parameters.properties ?? {})),
    ...syllabus.file.choices.values().map((choices) => [...choices.keys()]),
  ];
  for (const names of groups) {
    const alike = Map.groupBy(new Set(names), (name) => encoder.encode(name).join()).values().find((set) => set[1]);
    if (alike) throw new UsageError(`The model cannot tell ${alike.join(" from ")}. Make them differ near the start.`);
  }
}
