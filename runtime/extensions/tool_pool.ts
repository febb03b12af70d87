import { realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { messageOf, UsageError } from "../faults.ts";
import type { PermissionStates } from "../permissions.ts";
import { explainIssue } from "../stored.ts";
import type { JsonSchema, Tool } from "../tools/tool.ts";
import type { Job } from "./child/protocol.ts";
import { type Caller, type Grants, ToolProcess } from "./tool_process.ts";
import { adaptTool } from "./user_tool.ts";

const DEFAULT_GRANTS: Grants = { net: [], env: [], seconds: 30, megabytes: 512 };
const MOST_PROCESSES = 4;

const Declaration = v.object({
  description: v.pipe(v.string(), v.nonEmpty("it must not be empty")),
  parameters: v.looseObject({ type: v.literal("object") }),
  changes: v.optional(v.boolean(), false),
  net: v.optional(v.array(v.pipe(v.string(), v.regex(/^[\w.:[\]-]+$/, "give a host, or host:port"))), []),
  env: v.optional(v.array(v.pipe(v.string(), v.regex(/^\w+$/, "give a variable's name"))), []),
  seconds: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(86_400)), DEFAULT_GRANTS.seconds),
  megabytes: v.optional(v.pipe(v.number(), v.minValue(128)), DEFAULT_GRANTS.megabytes),
});

/** The processes of one tool's module. Each runs one call at a time, so that ending one costs no other call. */
export class ToolPool {
  readonly #all = new Set<ToolProcess>();
  readonly #idle: ToolProcess[] = [];
  readonly #waiting: (() => void)[] = [];
  #running = 0;
  #grants = DEFAULT_GRANTS;

  constructor(readonly name: string, readonly file: string) {}

  /** What `Deno.permissions.query` says in a process that is ready for a call. */
  permissions(): Promise<PermissionStates> {
    return this.#run({ kind: "permissions" }) as Promise<PermissionStates>;
  }

  /** Reads the declaration in a process that holds no grant. An error starts with the file's name. */
  async load(): Promise<Tool> {
    const first = this.#spawn();
    try {
      const parsed = v.safeParse(Declaration, await first.declaration);
      if (!parsed.success) throw new Error(explainIssue(parsed.issues[0]));
      const { description, parameters, changes, ...grants } = parsed.output;
      this.#grants = grants;
      if (JSON.stringify(grants) === JSON.stringify(DEFAULT_GRANTS)) this.#idle.push(first);
      else await this.#stop(first);
      return adaptTool(this.name, {
        description,
        changes,
        parameters: parameters as JsonSchema,
        run: (args, caller) => this.#run({ kind: "call", args }, caller),
      });
    } catch (error) {
      await this.#stop(first);
      const [reason] = messageOf(error).split("\n");
      const line = messageOf(error).split(pathToFileURL(realpathSync(this.file)).href)[1]?.match(/^:\d+/) ?? "";
      throw new UsageError(`${this.file}${line}: ${reason.replace(/ at file:.*/, "")}`);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all].map((process) => this.#stop(process)));
  }

  #spawn(): ToolProcess {
    const process = new ToolProcess(realpathSync(this.file), this.#grants);
    this.#all.add(process);
    return process;
  }

  async #stop(process: ToolProcess): Promise<void> {
    await process.stop();
    this.#all.delete(process);
  }

  async #run(job: Job, caller: Caller = {}): Promise<unknown> {
    if (this.#running < MOST_PROCESSES) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let process: ToolProcess | undefined;
    try {
      caller.signal?.throwIfAborted();
      do process = this.#idle.pop() ?? this.#spawn(); while (!process.alive);
      return await process.run(job, caller);
    } finally {
      if (process?.alive) this.#idle.push(process);
      else if (process) this.#stop(process);
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }
}
