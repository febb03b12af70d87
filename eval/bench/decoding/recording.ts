import { NetworkWriter } from "../../../runtime/models/local/decoder.ts";
import { EMBEDDED, loadLocalModel } from "../../../runtime/models/local/mod.ts";
import type { RunNode } from "../../../runtime/tree.ts";
import { evaluate, openForEval } from "../../run.ts";
import { loadSet } from "../../sets.ts";
import type { Scored } from "../../summary.ts";
import type { EvalTask } from "../../task_file.ts";
import type { Rig } from "../rig.ts";

/** One run: each choice that the model made, after the symbols that it was given or that the grammar forced. */
export type Choices = readonly { readonly given: readonly string[]; readonly chosen: string }[];

export interface Recorded {
  /** The top run, then its subagents'. */
  readonly runs: readonly Choices[];
  readonly seconds: number;
}

export interface Recording {
  readonly warmUp: readonly Recorded[];
  /** Those that were answered right, and that the model read differently from every earlier one. */
  readonly timed: readonly Recorded[];
  readonly note: string;
}

class RecordingWriter extends NetworkWriter {
  readonly choices: Choices[number][] = [];
  readonly #given: string[] = [];

  override read(symbols: readonly string[]): void {
    this.#given.push(...symbols);
    super.read(symbols);
  }

  override async choose(options: readonly string[]): Promise<string> {
    const chosen = await super.choose(options);
    this.choices.push({ given: this.#given.splice(0), chosen });
    return chosen;
  }
}

/** Evenly spaced, so that every kind of task has its share. */
async function sample(sets: readonly string[], count: number): Promise<EvalTask[]> {
  const tasks = (await Promise.all(sets.map((name) => loadSet(name)))).flatMap((set) => set.tasks);
  const taken = Math.min(count, tasks.length);
  return Array.from({ length: taken }, (_, index) => tasks[Math.floor(index * tasks.length / taken)]);
}

/** Runs tasks one after another on the embedded model, through the real loop, tools and sandbox. */
export async function recordTasks(rig: Rig, counts: { warmUp: number; timed: number }): Promise<Recording> {
  const runs: Choices[] = [];
  await using parts = new AsyncDisposableStack();
  const model = await loadLocalModel(EMBEDDED, {
    writer(decoder): RecordingWriter {
      const writer = new RecordingWriter(decoder);
      runs.push(writer.choices);
      return writer;
    },
  });
  parts.defer(model.close);
  const bough = parts.use(await openForEval({ ...rig.apart, model }));

  const prompts = new Set<string>();
  async function record(tasks: EvalTask[]): Promise<{ kept: Recorded[]; right: number }> {
    const kept: Recorded[] = [];
    const onResult = ({ verdict }: Scored, { startedAt, endedAt }: RunNode): void => {
      const own = runs.splice(0).filter((choices) => choices.length > 0);
      const prompt = own[0]?.[0].given.join(" ");
      if (verdict === "right" && prompt && !prompts.has(prompt)) {
        kept.push({ runs: own, seconds: (endedAt! - startedAt!) / 1000 });
      }
      prompts.add(prompt);
    };
    const { right } = await evaluate(bough, { name: "bench", tasks }, { concurrency: 1, signal: rig.signal, onResult });
    if (kept.length === 0) throw new Error(`The embedded model got none of ${tasks.length} tasks right`);
    return { kept, right };
  }
  const warmUp = await record(await sample(["tuning"], counts.warmUp));
  const { kept, right } = await record(await sample(["core", "wide"], counts.timed));
  const note = `${right} of ${counts.timed} tasks right, and the ${kept.length} distinct ones among them timed`;
  return { warmUp: warmUp.kept, timed: kept, note };
}
