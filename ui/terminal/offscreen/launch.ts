import { join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import { Emulator } from "./emulator.ts";

const ROOT = join(import.meta.dirname!, "../../..");

export interface Launched {
  readonly screen: Emulator;
  readonly child: Deno.ChildProcess;
  send(bytes: string): Promise<void>;
  readonly exited: Promise<{ code: number; errors: string }>;
}

/** Starts `bough ARGS` as a process of its own, the way `deno task bough` does, on an emulated screen. */
export function launch(args: readonly string[], env: Record<string, string>): Launched {
  const flags = manifest.tasks.bough.split(" ").filter((word) => word.startsWith("--"));
  const preload = `--preload=${import.meta.resolve("./pipes_as_terminal.ts")}`;
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", ...flags, preload, "main.ts", ...args],
    cwd: ROOT,
    env: { TERM: "xterm-256color", ...env },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const screen = new Emulator();
  const keys = child.stdin.getWriter();
  const shown = child.stdout.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => screen.receive(text) }));
  const exited = Promise.all([child.status, new Response(child.stderr).text(), shown])
    .then(([{ code }, errors]) => ({ code, errors })).finally(() => keys.close().catch(() => {}));
  return { screen, child, exited, send: (bytes) => keys.write(new TextEncoder().encode(bytes)) };
}
