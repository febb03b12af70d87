import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { FaultError } from "../faults.ts";
import { encode, type FromChild, type Job, messages, type Settled, thrown, type ToChild } from "./child/protocol.ts";
import type { ToolFiles } from "./user_tool.ts";

export interface Grants {
  readonly net: readonly string[];
  readonly env: readonly string[];
  readonly seconds: number;
  readonly megabytes: number;
}

export interface Caller {
  readonly files?: ToolFiles;
  readonly signal?: AbortSignal;
}

const CHILD = join(import.meta.dirname!, "child", "main.ts");
/** Deno finds its cache by these. The tool cannot read them. */
const RUNTIME_ENV = ["HOME", "DENO_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA", "USERPROFILE", "SYSTEMROOT"];
const LOADING_SECONDS = 10;
const KEPT_ERROR_TEXT = 2000;

const WriteOptions = v.nullish(v.object({ overwrite: v.optional(v.boolean()) }), {});
const OPERATIONS: Record<keyof ToolFiles, v.GenericSchema<unknown, unknown[]>> = {
  list: v.tuple([v.pipe(v.nullish(v.string()), v.transform((pattern) => pattern ?? undefined))]),
  read: v.tuple([v.string()]),
  write: v.tuple([v.string(), v.string(), WriteOptions]),
  append: v.tuple([v.string(), v.string()]),
  delete: v.tuple([v.string()]),
};

/** One child process that holds a tool's module, and runs one call at a time. */
export class ToolProcess {
  /** The module's default export, less its functions. */
  readonly declaration: Promise<unknown>;
  alive = true;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #seconds: number;
  readonly #ended: Promise<void>;
  #result = Promise.withResolvers<unknown>();
  #files?: ToolFiles;
  #refusals: unknown[] = [];

  constructor(file: string, { net, env, seconds, megabytes }: Grants) {
    const passed = [...RUNTIME_ENV, ...env].filter((name) => Deno.env.has(name));
    this.#child = new Deno.Command(Deno.execPath(), {
      args: [
        ...["run", "--quiet", "--no-prompt", "--no-config", "--no-remote", "--cached-only", "--node-modules-dir=none"],
        // Its imports may come from its own folder alone, and it gives this up once they have loaded.
        ...["--allow-read=.", "--deny-import"],
        ...net.length > 0 ? [`--allow-net=${net.join(",")}`] : [],
        ...env.length > 0 ? [`--allow-env=${env.join(",")}`] : [],
        ...[CHILD, pathToFileURL(file).href, String(megabytes)],
      ],
      cwd: dirname(file),
      clearEnv: true,
      env: {
        ...Object.fromEntries(passed.map((name) => [name, Deno.env.get(name)!])),
        ...{ NO_COLOR: "1", DENO_NO_PACKAGE_JSON: "1", DENO_NO_UPDATE_CHECK: "1" },
      },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#seconds = seconds;
    this.#ended = this.#listen();
    this.declaration = this.#within(LOADING_SECONDS);
  }

  async run(job: Job, { files, signal }: Caller = {}): Promise<unknown> {
    const cancel = (): void => this.#kill(new FaultError("CancelledError", "the call was cancelled"));
    signal?.addEventListener("abort", cancel);
    try {
      signal?.throwIfAborted();
      await this.declaration;
      if (!this.alive) throw new FaultError("ToolError", "its process has ended");
      this.#result = Promise.withResolvers();
      this.#files = files;
      this.#send(job);
      return await this.#within(this.#seconds);
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#files = undefined;
      this.#refusals = [];
    }
  }

  async stop(): Promise<void> {
    this.#kill(new FaultError("CancelledError", "the session has closed"));
    await this.#ended;
  }

  #within(seconds: number): Promise<unknown> {
    const expire = (): void => this.#kill(new FaultError("TimeoutError", `it ran for more than ${seconds} s`));
    const timer = setTimeout(expire, seconds * 1000);
    return this.#result.promise.finally(() => clearTimeout(timer));
  }

  #kill(reason: Error): void {
    this.#result.reject(reason);
    if (!this.alive) return;
    this.alive = false;
    try {
      this.#child.kill("SIGKILL");
    } catch {
      // It ended by itself a moment ago.
    }
  }

  #send(message: ToChild): void {
    // A broken pipe means that the process has ended, which `#listen` reports.
    this.#input.write(encode(message)).catch(() => {});
  }

  async #listen(): Promise<void> {
    const lastWords = tailOf(this.#child.stderr);
    try {
      for await (const message of messages(this.#child.stdout) as AsyncIterable<FromChild>) {
        if (message.kind === "result") this.#settle(message);
        else this.#serve(message);
      }
    } catch (error) {
      this.#kill(new FaultError("ToolError", thrown(error).message));
    }
    const [{ code, signal }, words] = await Promise.all([this.#child.status, lastWords]);
    this.#kill(
      new FaultError("ToolError", `its process ended (${signal ?? `status ${code}`})${words && `: ${words}`}`),
    );
    await this.#input.close().catch(() => {});
  }

  /** A refusal by the sandbox that the tool lets through keeps its type. */
  #settle({ value, error }: Settled): void {
    if (error === undefined) return this.#result.resolve(value);
    const refusal = this.#refusals.find((refusal) => thrown(refusal).message === error.message);
    this.#result.reject(refusal ?? new FaultError("ToolError", error.message));
  }

  async #serve({ id, operation, args }: Extract<FromChild, { kind: "files" }>): Promise<void> {
    try {
      if (this.#files === undefined) throw new Error("files can be used only during a call");
      const name = operation as keyof ToolFiles;
      const parsed = v.safeParse(OPERATIONS[name], args);
      if (!parsed.success) throw new FaultError("ToolError", `files.${name}: ${parsed.issues[0].message}`);
      this.#send({ kind: "reply", id, value: await Reflect.apply(this.#files[name], undefined, parsed.output) });
    } catch (error) {
      this.#refusals.push(error);
      this.#send({ kind: "reply", id, error: thrown(error) });
    }
  }
}

/** The last line of the stream that is not part of a stack trace. */
async function tailOf(stream: ReadableStream<BufferSource>): Promise<string> {
  let tail = "";
  for await (const chunk of stream.pipeThrough(new TextDecoderStream())) tail = (tail + chunk).slice(-KEPT_ERROR_TEXT);
  return tail.split("\n").findLast((line) => /^\S/.test(line)) ?? "";
}
