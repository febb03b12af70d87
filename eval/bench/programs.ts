import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import type { Rig } from "./rig.ts";

const ROOT = join(import.meta.dirname!, "../..");
const PEAK = /^peak KB (\d+)\n/m;

export interface Program {
  readonly command: string;
  readonly args: string[];
  readonly env?: Record<string, string>;
}

export interface Finished {
  readonly seconds: number;
  readonly success: boolean;
  readonly output: string;
  readonly errors: string;
}

/** Times a whole process. A command that is not installed throws `Deno.errors.NotFound`. */
export async function runProgram(rig: Rig, { command, args, env }: Program): Promise<Finished> {
  const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
  let ended!: Deno.CommandOutput;
  const seconds = await rig.seconds(async () => {
    ended = await new Deno.Command(command, { args, env, ...streams, signal: rig.signal }).spawn().output();
  });
  rig.signal.throwIfAborted();
  const [output, errors] = [ended.stdout, ended.stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { seconds, success: ended.success, output: output.trim(), errors };
}

/** `bough ARGS`, started as the installed command starts it. */
export function boughProgram({ apart }: Rig, args: readonly string[]): Program {
  const flags = [...manifest.tasks.bough.match(/--\S+/g)!, `--preload=${import.meta.resolve("./peak_memory.ts")}`];
  return {
    command: Deno.execPath(),
    args: ["run", ...flags, "--config", join(ROOT, "deno.json"), join(ROOT, "main.ts"), ...args],
    env: { BOUGH_HOME: apart.home, BOUGH_CONFIG: apart.configDir },
  };
}

export interface BoughRun {
  readonly seconds: number;
  readonly megabytes: number;
  /** Standard output, or if there is none, standard error. */
  readonly said: string;
}

/** On Linux, a process's peak starts from the memory of the one that launched it. A shell between them holds little. */
function forked(program: Program): Program {
  if (Deno.build.os !== "linux") return program;
  return { ...program, command: "/bin/sh", args: ["-c", '"$@"; exit $?', "sh", program.command, ...program.args] };
}

export async function runBough(rig: Rig, ...args: string[]): Promise<BoughRun> {
  const { seconds, output, errors } = await runProgram(rig, forked(boughProgram(rig, args)));
  const peak = PEAK.exec(errors);
  if (!peak) throw new Error(`bough ${args[0]} crashed: ${errors}`);
  return { seconds, megabytes: Number(peak[1]) * 1024 / 1e6, said: output || errors.replace(PEAK, "").trim() };
}
