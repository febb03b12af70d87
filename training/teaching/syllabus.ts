import { UsageError } from "../../runtime/faults.ts";
import type { Role } from "../../runtime/roles/role.ts";
import type { Tool } from "../../runtime/tools/tool.ts";
import { drawTask } from "../tasks/draw.ts";
import type { Random } from "../tasks/random.ts";
import { Unusable } from "../tasks/request.ts";
import { Scene } from "../tasks/scene.ts";
import { Wordings } from "../tasks/wordings.ts";
import { save } from "../traces/changes.ts";
import { Beyond, Planner, type Term } from "../traces/plan.ts";
import type { Classroom, Exercise } from "./classroom.ts";
import { Draft } from "./draw.ts";
import type { Lesson, LessonFile } from "./lesson_file.ts";
import { askPhrase, type Binding, makeCalls } from "./script.ts";

/** A lesson, with what follows from its role's tools. */
export interface Unit extends Lesson {
  readonly tools: readonly Tool[];
  /** The placeholders that each of its wordings must have. */
  readonly needs: ReadonlySet<string>;
  readonly changes: boolean;
}

export const AGENT = "agent";
export const BUILT_IN_ROLES: readonly string[] = [AGENT, "files", "math"];
/** The kind of a built-in task that a new role has to decline. */
export const FOREIGN = "foreign";
const FOREIGN_RULES = { calc: 3, story: 4, stat: 2, table: 1, read: 1, note: 1, delete: 0.5, decline: 2 };

/** The lessons as exercises: what to ask, and what that should lead to. */
export class Syllabus {
  /** Those that the agent needs, to ask the lessons' roles. */
  readonly taskWords = new Set<string>();
  readonly units: Unit[] = [];

  private constructor(
    readonly file: LessonFile,
    private readonly roles: ReadonlyMap<string, Role>,
  ) {}

  /** Checks each lesson's calls against its role's tools. */
  static async of(file: LessonFile, classroom: Classroom): Promise<Syllabus> {
    const syllabus = new Syllabus(file, classroom.roles);
    for (const lesson of file.lessons) syllabus.#add(lesson, await classroom.admit(lesson.role, lesson.place));
    return syllabus;
  }

  #add(lesson: Lesson, tools: readonly Tool[]): void {
    const { role, ask, place } = lesson;
    if (!ask && role !== AGENT) throw new UsageError(`${place}: give ask, the words in which the agent asks ${role}`);
    const shapeOf = (other: Lesson): string => `${other.role} ${askPhrase(other.ask?.text ?? other.place, () => "$")}`;
    const twin = this.units.find((other) => shapeOf(other) === shapeOf(lesson));
    if (twin) throw new UsageError(`${ask!.place}: ${role} could not tell this ask from the one at ${twin.ask!.place}`);

    const [used, asked] = [new Set<string>(), new Set<string>()];
    // Each round binds a placeholder to its next choice, until all have been tried.
    for (let round = 0; round < Math.max(1, ...this.file.choices.values().map(({ size }) => size)); round++) {
      const noting = (names: Set<string>): Binding => (name) => {
        const choices = [...this.file.choices.get(name)?.keys() ?? []];
        names.add(name);
        return choices[round % choices.length] ?? { named: name };
      };
      makeCalls(lesson, tools, new Planner(this.roles.get(role)!, this.roles), noting(used));
      for (const term of askPhrase(ask?.text ?? "", noting(asked))) {
        if (typeof term === "string") this.taskWords.add(term);
      }
    }
    const [lost] = used.difference(asked);
    if (ask && lost) throw new UsageError(`${ask.place}: the calls use $${lost}, which this ask does not pass on`);
    const changes = lesson.calls.some((call) => tools.find(({ name }) => name === call.tool)!.changes);
    this.units.push({ ...lesson, tools, needs: used.union(asked), changes });
  }

  draft(random: Random, { noisy }: { noisy: boolean }): Draft {
    return new Draft(this.file, new Scene(random, Wordings.of("training")), noisy);
  }

  /** The drafted task of a lesson, as a role should do it: the agent asks, and a role that cannot do it declines. */
  exercise(unit: Unit, draft: Draft, role: string): Exercise {
    const binding: Binding = (name) => {
      if (draft.terms.has(name)) return draft.terms.get(name)!;
      throw new Unusable(`nothing stands for $${name}`);
    };
    const calls = (planner: Planner): Term[] => makeCalls(unit, unit.tools, planner, binding);
    const work = (planner: Planner): Term[] => {
      if (role !== unit.role && role !== AGENT) throw new Beyond("unsupported");
      const results = role === unit.role
        ? calls(planner)
        : [planner.ask(unit.role, askPhrase(unit.ask!.text, binding), calls, { changes: unit.changes })];
      return draft.saving && !unit.needs.has("dest") ? [...results, save(planner, draft.saving, results)] : results;
    };
    try {
      return exerciseOf("lesson", role, draft, new Planner(this.roles.get(role)!, this.roles).plan(work));
    } catch (error) {
      if (error instanceof Beyond) return exerciseOf("lesson", role, draft, error);
      throw error;
    }
  }

  /** Draws from all that is taught: the lessons, plain and wrapped, and the tasks near them that are to be declined. */
  draw(random: Random, options: { noisy: boolean }): Exercise {
    const unit = random.pick(this.units);
    const draft = this.draft(random, options);
    const isResult = Number(!unit.changes && !unit.needs.has("dest"));
    const form = random.weighted({
      say: unit.say.length > 0 ? 45 : 0,
      show: unit.np.length > 0 ? 25 : isResult,
      save: 16 * isResult,
      impossible: 4,
      decline: this.file.declines.length > 0 ? 9 : 0,
      [FOREIGN]: BUILT_IN_ROLES.includes(unit.role) ? 0 : 4,
    });
    const role = random.chance(form === "save" ? 0.9 : 0.7) ? AGENT : unit.role;
    if (form === FOREIGN) {
      draft.text = drawTask(random.weighted(FOREIGN_RULES), draft.scene, options).text;
      return exerciseOf(form, unit.role, draft, new Beyond("unsupported"));
    }
    if (form === "decline") {
      return exerciseOf(form, role, draft.word(random.pick(this.file.declines)).dress(), new Beyond("unsupported"));
    }
    (form === "say" ? draft.word(random.pick(unit.say)) : draft.wrap(form, unit)).dress();
    if (form === "impossible") return exerciseOf(form, role, draft, new Beyond("condition"));
    return this.exercise(unit, draft, random.chance(0.02) ? random.pick(["math", "files"]) : role);
  }
}

function exerciseOf(kind: string, role: string, { text, scene }: Draft, plan: Exercise["plan"]): Exercise {
  return { kind, role, task: text, files: scene.files, plan };
}
