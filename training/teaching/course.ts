import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { Encoder } from "../../runtime/models/local/encoder.ts";
import { Lessons } from "../../runtime/models/local/lessons.ts";
import { loadLocalModel } from "../../runtime/models/local/mod.ts";
import { MARKS } from "../../runtime/models/local/symbols.ts";
import { createTokenizer } from "../../runtime/network/tokenizer.ts";
import type { Model } from "../network/mod.ts";
import { Random } from "../tasks/random.ts";
import { Unusable } from "../tasks/request.ts";
import { knownWords } from "../tasks/wordings.ts";
import { Expert } from "../traces/expert.ts";
import type { Trace } from "../traces/trace.ts";
import { checkNames, checkWordings } from "./check.ts";
import { type Attempt, Classroom, type Exercise } from "./classroom.ts";
import { contradicting } from "./contradictions.ts";
import { readLessonFile } from "./lesson_file.ts";
import { BUILT_IN_ROLES, FOREIGN, Syllabus } from "./syllabus.ts";

export interface Teaching {
  readonly file: string;
  /** Folders laid out like `.agents/`. */
  readonly agents: readonly string[];
}

/** A subagent's task is in the agent's own fixed words, so a few of those traces are enough. */
const ASKED_KEPT = 0.2;
/** How often a task follows another in its session. */
const FOLLOWS = 0.1;
const TRIES = 200;
/** Built-in traces for each task of the lessons. */
const BUILT_IN_FOR_EACH = 4;
const FEWEST_BUILT_IN = 2_000;

/** A file of lessons that have been checked, ready to be turned into traces. */
export class Course implements AsyncDisposable {
  private constructor(
    private readonly classroom: Classroom,
    private readonly syllabus: Syllabus,
    /** What the taught model's bough.json says: all that the model knew, and the lessons' part. */
    readonly knowledge: { readonly roles: string[]; readonly words: string[]; readonly taskWords: string[] },
    readonly wordings: number,
  ) {}

  /** A bad lesson is a `UsageError` that starts with its file and line. */
  static async open({ file, agents }: Teaching, model: Model): Promise<Course> {
    const lessonFile = await readLessonFile(file);
    await using parts = new AsyncDisposableStack();
    const classroom = parts.use(new Classroom(agents));
    const known = v.parse(Lessons, model.metadata);
    const syllabus = await Syllabus.of(lessonFile, classroom);
    const roles = new Set([...known.roles ?? BUILT_IN_ROLES, ...syllabus.units.map(({ role }) => role)]);
    // A name that is not a known word would be taken for a typo of one.
    const names = syllabus.units.flatMap(({ tools }) =>
      tools.flatMap(({ name, parameters }) => [name, ...Object.keys(parameters.properties ?? {})])
    );
    const earlierWords = known.words ? known.words.split(" ") : knownWords();
    const words = [...new Set([...earlierWords, ...lessonFile.words, ...syllabus.taskWords, ...roles, ...names])];
    checkNames(syllabus, roles, new Encoder(createTokenizer(model.tokenizer), words));
    const wordings = await checkWordings(syllabus, classroom);
    const taskWords = [...new Set([...known.taskWords, ...syllabus.taskWords])];
    parts.move();
    return new Course(classroom, syllabus, { roles: [...roles], words, taskWords }, wordings);
  }

  async *#demonstrations(seed: number, noisy: boolean): AsyncGenerator<[Exercise, Attempt, Trace[]], never> {
    const random = new Random(seed);
    const expert = new Expert(random, this.knowledge.taskWords);
    for (let tries = 1;; tries++) {
      try {
        const count = noisy && random.chance(FOLLOWS) ? 2 : 1;
        const exercises = random.several(count, count, () => this.syllabus.draw(random, { noisy }));
        yield [exercises.at(-1)!, await this.classroom.demonstrate(exercises, expert), expert.traces];
        tries = 0;
      } catch (error) {
        if (!(error instanceof Unusable) || tries === TRIES) throw error;
      }
    }
  }

  /**
   * Makes the lessons' traces in step with the built-in ones, so that the mix is the same wherever it stops: when those
   * end, or on a slow machine at `deadline`, a time of `performance.now()`.
   */
  async alongside(
    source: AsyncIterable<Trace> | Iterable<Trace>,
    seed: number,
    deadline = Infinity,
  ): Promise<{ taught: Trace[]; builtIn: Trace[] }> {
    const random = new Random(seed);
    const demonstrations = this.#demonstrations(seed, true);
    const [taught, builtIn]: Trace[][] = [[], []];
    for await (const trace of source) {
      if (builtIn.push(trace) % BUILT_IN_FOR_EACH === 1) {
        const [, , [top, ...asked]] = (await demonstrations.next()).value;
        taught.push(top, ...asked.filter(() => random.chance(ASKED_KEPT)));
      }
      if (builtIn.length >= FEWEST_BUILT_IN && performance.now() > deadline) break;
    }
    return { taught, builtIn };
  }

  /** How many of `count` new tasks, in the lessons' own wordings, the saved model does as the expert does. */
  async examine(folder: string, seed: number, count: number): Promise<number> {
    const endOf = ({ run, after }: Attempt): unknown => [run.status, run.result?.value, after];
    await using parts = new AsyncDisposableStack();
    const model = parts.adopt(await loadLocalModel(folder, { threads: 1 }), (model) => model.close());
    let right = 0;
    for await (const [exercise, expected] of this.#demonstrations(seed, false)) {
      if (expected.run.status !== "done") continue;
      right += Number(isDeepStrictEqual(endOf(await this.classroom.attempt([exercise], model)), endOf(expected)));
      if (--count <= 0) break;
    }
    return right;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.classroom[Symbol.asyncDispose]();
  }
}

/** Both kinds of trace, less the declines of built-in tasks that a lesson now teaches. */
export function reconcile(taught: readonly Trace[], builtIn: readonly Trace[]): Trace[] {
  const done = taught.filter(({ kind, turns }) => kind === "lesson" && !turns[1].startsWith(MARKS.decline));
  const contradicts = contradicting(done, builtIn);
  return [
    ...taught.filter((trace) => trace.kind !== FOREIGN || !contradicts(trace)),
    ...builtIn.filter((trace) => !contradicts(trace)),
  ];
}
