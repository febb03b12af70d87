import factorStep from "../../examples/factoring/tools/factor_step.ts";
import { loadSkills, skillTool } from "../../runtime/extensions/skills.ts";
import { adaptTool } from "../../runtime/extensions/user_tool.ts";
import { loadRoles } from "../../runtime/roles/load.ts";
import type { Role } from "../../runtime/roles/role.ts";
import { toolsFor } from "../../runtime/roles/toolbox.ts";
import { createSession } from "../../runtime/session.ts";
import type { Tool } from "../../runtime/tools/tool.ts";
import type { RunNode } from "../../runtime/tree.ts";
import { memorySandbox } from "../../sandbox/mod.ts";
import { FACTORING_FOLDER } from "../factoring_folder.ts";
import { type Draw, drawTask, MIX } from "../tasks/draw.ts";
import { Random } from "../tasks/random.ts";
import { Unusable } from "../tasks/request.ts";
import { Scene } from "../tasks/scene.ts";
import { type Share, Wordings } from "../tasks/wordings.ts";
import { Expert } from "./expert.ts";
import { planFor } from "./expert_plans.ts";
import { Beyond, type Plan } from "./plan.ts";
import type { Trace } from "./trace.ts";

/** One task, as the expert did it through the real loop and tools. */
export interface Episode {
  readonly kind: string;
  readonly role: string;
  readonly task: string;
  readonly before: Readonly<Record<string, string>>;
  readonly after: Readonly<Record<string, string>>;
  readonly run: RunNode;
  /** The top run's trace, then its subagents'. */
  readonly traces: readonly Trace[];
}

export interface GeneratorOptions {
  readonly seed: number;
  readonly share?: Share;
  /** Training tasks have typos, dropped words and earlier tasks in their session. Test tasks stand alone. */
  readonly purpose?: "training" | "test";
  readonly role?: string;
  onUnusable?(rule: string, reason: string): void;
}

/** A subagent's task is in the agent's own fixed words, so a few of those traces are enough. */
const ASKED_KEPT = 0.1;
const TRIES = 200;
/** The tasks that come before a follow-up. */
const OPENERS = { calc: 3, stat: 5, table: 1, read: 1, list: 0.5, grouped: 0.5, save: 1 };

export class Generator {
  readonly #random: Random;
  readonly #wordings: Wordings;
  readonly #roles = loadRoles([FACTORING_FOLDER]) as ReadonlyMap<string, Role>;
  readonly #tools = new Map<string, Tool[]>();

  constructor(private readonly options: GeneratorOptions) {
    this.#random = new Random(options.seed);
    this.#wordings = Wordings.of(options.share ?? "training");
    const more = [adaptTool("factor_step", factorStep), skillTool(loadSkills([FACTORING_FOLDER]))];
    for (const role of this.#roles.values()) {
      if (!(role instanceof Error)) this.#tools.set(role.name, toolsFor(role, more));
    }
  }

  async *traces(): AsyncGenerator<Trace> {
    for (;;) {
      const [top, ...asked] = (await this.episode()).traces;
      yield top;
      yield* asked.filter(({ role }) => this.#random.chance(role.endsWith("factorer") ? 0.5 : ASKED_KEPT));
    }
  }

  async episode(): Promise<Episode> {
    for (let tries = 0; tries < TRIES; tries++) {
      const rule = this.#random.weighted(MIX);
      try {
        const episode = await this.#attempt(rule);
        if (episode) return episode;
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        this.options.onUnusable?.(rule, error.message);
      }
    }
    throw new Error(`None of ${TRIES} tasks in a row could be turned into a trace.`);
  }

  #roleFor(rule: string): string {
    if (this.options.role) return this.options.role;
    if (rule === "step" || rule === "factor" && this.#random.chance(0.15)) return "direct_factorer";
    return this.#random.weighted({ agent: 72, files: 12, math: 16 });
  }

  #plan({ request }: Draw, role: string): Plan | Beyond {
    try {
      return planFor(request, this.#roles.get(role)!, this.#roles);
    } catch (error) {
      if (error instanceof Beyond) return error;
      throw error;
    }
  }

  async #attempt(kind: string): Promise<Episode | undefined> {
    const random = this.#random;
    const noisy = this.options.purpose !== "test";
    const scene = new Scene(random, this.#wordings);
    const draw = drawTask(kind, scene, { noisy });
    let role = this.#roleFor(kind);
    let plan = this.#plan(draw, role);
    // Most tasks are beyond the math role, and it needs few of them to learn that.
    if (plan instanceof Beyond && role !== "agent" && random.chance(0.93)) {
      if (this.options.role) return undefined;
      plan = this.#plan(draw, role = "agent");
    }
    const hasOpener = noisy && random.chance(kind === "follow_up" ? 0.88 : 0.15);
    const opener = hasOpener ? drawTask(random.weighted(OPENERS), scene, { noisy: false }) : undefined;
    const sandbox = memorySandbox(scene.files);
    const expert = new Expert(random);
    const session = createSession({
      sandbox,
      roles: this.#roles,
      tools: ({ name }) => this.#tools.get(name)!,
      model: ({ name, model }) => model ? Promise.reject(new Error(`${name} has no model`)) : expert,
      transcripts: false,
    });
    const carryOut = async (task: string, role: string, plan: Plan | Beyond): Promise<RunNode> => {
      expert.expect(kind, plan);
      const run = await session.start(task, { role }).result;
      if (expert.problem) {
        throw expert.problem instanceof Unusable ? new Unusable(`${expert.problem.message}: ${task}`) : expert.problem;
      }
      return run;
    };
    const earlier = opener && await carryOut(opener.text, "agent", this.#plan(opener, "agent"));
    if (kind === "follow_up" && !earlier?.result) plan = new Beyond("unsupported");
    const run = await carryOut(draw.text, role, plan);
    return { kind, role, task: draw.text, before: scene.files, after: sandbox.snapshot(), run, traces: expert.traces };
  }
}
