import type { PatternMark } from "../../runtime/models/local/symbols.ts";
import type { Role } from "../../runtime/roles/role.ts";

/** What an argument is, said without regard to any one context's slots. A string is that very symbol. */
export type Term =
  | string
  /** A name or number, as its slot; where `orWords` is set and it has none, as the task's words. */
  | { readonly named: string; readonly orWords?: boolean }
  /** A slot if the task has one for this, and else the constant. */
  | { readonly constant: string }
  /** A text exactly as it is typed. */
  | { readonly verbatim: string }
  | { readonly pattern: PatternMark; readonly of: string }
  /** Those of a set that are in a folder. */
  | { readonly within: Term; readonly set: Term }
  | { readonly result: Call; readonly field?: string }
  | { readonly joined: readonly Term[] }
  | { readonly phrase: readonly Term[] }
  | { readonly files: readonly string[] }
  /** The last answer; the file that a fan-out added to the task; the whole task. */
  | { readonly given: "earlier" | "fanned" | "task" };

export type PlannedArgument = Term | boolean | readonly Term[] | readonly PlannedArguments[];
export interface PlannedArguments {
  readonly [name: string]: PlannedArgument | undefined;
}

export interface Call {
  readonly tool: string;
  readonly args: PlannedArguments;
  /** What the subagent of an ask does. */
  readonly child?: Plan;
}

export interface Plan {
  readonly steps: readonly (readonly Call[])[];
  readonly results: readonly Term[];
  /** What to do if a call fails. Without it, the run gives up. */
  readonly otherwise?: Plan;
}

/** The right plan is to decline. */
export class Beyond extends Error {
  constructor(readonly reason: "unsupported" | "condition") {
    super(reason);
  }
}

export type Work = (planner: Planner) => Term[];

/** Collects one run's calls. A role does a piece of work itself if it holds the tools, and else asks for it. */
export class Planner {
  readonly #steps: Call[][] = [];
  #lastIsOpen = false;

  constructor(readonly role: Role, private readonly roles: ReadonlyMap<string, Role>) {}

  get delegates(): boolean {
    return this.role.tools.includes("ask");
  }

  plan(work: Work): Plan {
    const results = work(this);
    return { steps: this.#steps, results };
  }

  /** Calls of one tool that change nothing, and do not wait on each other, share a step. */
  call(tool: string, args: PlannedArguments, { child, changes }: { child?: Plan; changes?: boolean } = {}): Term {
    if (!this.role.tools.includes(tool)) throw new Beyond("unsupported");
    const call = { tool, args, child };
    const last = this.#steps.at(-1);
    const joins = this.#lastIsOpen && !changes && last![0].tool === tool && !mentions(args, last!);
    if (joins) last!.push(call);
    else this.#steps.push([call]);
    this.#lastIsOpen = !changes;
    return { result: call };
  }

  ask(role: string, task: readonly Term[], work: Work, more: PlannedArguments & { changes?: boolean } = {}): Term {
    const { changes, ...args } = more;
    const child = new Planner(this.roles.get(role)!, this.roles).plan(work);
    return this.call("ask", { role, ...args, task: { phrase: task } }, { child, changes });
  }

  calculate(formula: readonly Term[]): Term {
    if (!this.delegates) return this.call("calc", { expression: { phrase: formula } });
    return this.ask("math", formula, (math) => [math.calculate([{ given: "task" }])]);
  }
}

function mentions(argument: unknown, calls: readonly Call[]): boolean {
  if (typeof argument !== "object" || argument === null) return false;
  if ("result" in argument) return calls.includes(argument.result as Call);
  return Object.values(argument).some((inner) => mentions(inner, calls));
}
