import { type Extensions, loadExtensions } from "../../runtime/extensions/mod.ts";
import { UsageError } from "../../runtime/faults.ts";
import { brokenRole, unknownRole } from "../../runtime/loop/kit.ts";
import type { Model } from "../../runtime/models/model.ts";
import type { Role } from "../../runtime/roles/role.ts";
import { createSession } from "../../runtime/session.ts";
import type { Tool } from "../../runtime/tools/tool.ts";
import type { RunNode } from "../../runtime/tree.ts";
import { memorySandbox } from "../../sandbox/mod.ts";
import { Unusable } from "../tasks/request.ts";
import type { Expert } from "../traces/expert.ts";
import type { Beyond, Plan } from "../traces/plan.ts";

/** A task, with the folder that it starts from and the plan that it should lead to. */
export interface Exercise {
  readonly kind: string;
  readonly role: string;
  readonly task: string;
  readonly files: Readonly<Record<string, string>>;
  readonly plan: Plan | Beyond;
}

export interface Attempt {
  readonly run: RunNode;
  readonly after: Readonly<Record<string, string>>;
}

/** The real loop with the user's roles and tools, each tool in its child process, over folders in memory. */
export class Classroom implements AsyncDisposable {
  readonly #extensions: Extensions;
  readonly #tools = new Map<string, Promise<Tool[]>>();

  constructor(folders: readonly string[]) {
    this.#extensions = loadExtensions(folders);
  }

  get roles(): ReadonlyMap<string, Role> {
    return this.#extensions.roles as ReadonlyMap<string, Role>;
  }

  /** The tools of a role that a lesson names at `place`. */
  async admit(name: string, place: string): Promise<Tool[]> {
    const role = this.#extensions.roles.get(name);
    if (!role) throw new UsageError(`${place}: ${unknownRole(name, this.roles)}. Name its folder with --agents.`);
    try {
      if (role instanceof Error) throw role;
      if (role.model) throw new Error("it names a model of its own, so the taught one would never play it");
      return await this.#toolsOf(role);
    } catch (cause) {
      throw new UsageError(`${place}: ${brokenRole(name, cause)}`, { cause });
    }
  }

  #toolsOf(role: Role): Promise<Tool[]> {
    return this.#tools.getOrInsertComputed(role.name, () => this.#extensions.tools(role));
  }

  /** Runs the exercises in one session, and gives the last one's attempt. */
  async attempt(exercises: readonly Exercise[], model: Model, before?: (next: Exercise) => void): Promise<Attempt> {
    const sandbox = memorySandbox(Object.assign({}, ...exercises.map(({ files }) => files)));
    const session = createSession({
      sandbox,
      roles: this.roles,
      tools: (role) => this.#toolsOf(role),
      model: () => model,
      transcripts: false,
    });
    let run!: RunNode;
    for (const exercise of exercises) {
      before?.(exercise);
      run = await session.start(exercise.task, { role: exercise.role }).result;
    }
    return { run, after: sandbox.snapshot() };
  }

  /** Leaves the last exercise's traces with the expert. Throws `Unusable` if a model could not write its plan. */
  async demonstrate(exercises: readonly Exercise[], expert: Expert): Promise<Attempt> {
    const attempt = await this.attempt(exercises, expert, ({ kind, plan }) => expert.expect(kind, plan));
    if (expert.problem) throw expert.problem;
    if (expert.traces.length === 0) throw new Unusable(attempt.run.answer);
    return attempt;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#extensions.close();
  }
}
