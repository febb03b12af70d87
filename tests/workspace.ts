import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BoughOptions, openBough } from "../runtime/bough.ts";
import manifest from "../deno.json" with { type: "json" };

export const ROOT = join(import.meta.dirname!, "..");

/** The program and arguments that start the command line. */
export const BOUGH = [Deno.execPath(), "run", ...manifest.tasks.bough.match(/--\S+/g)!, join(ROOT, "main.ts")];

/** A temporary folder to work in, with a BOUGH_HOME and a config folder beside it. Names are relative to all three's parent. */
export function workspace(files: Record<string, string> = {}) {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  const [dir, home, configDir] = ["dir", "home", "config"].map((name) => join(root, name));
  const env = { BOUGH_HOME: home, BOUGH_CONFIG: configDir, BOUGH_MODEL: "" };
  const warnings: string[] = [];
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  };
  const spawn = (args: string[], stdin: "null" | "piped" = "null") =>
    new Deno.Command(BOUGH[0], {
      args: [...BOUGH.slice(1), ...args],
      cwd: dir,
      env,
      stdin,
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  mkdirSync(dir);
  for (const [name, text] of Object.entries(files)) write(name, text);
  return {
    root,
    dir,
    home,
    env,
    warnings,
    write,
    spawn,
    open: (options: BoughOptions = {}) =>
      openBough({ dir, home, configDir, onWarning: (message) => warnings.push(message), ...options }),
    /** Runs the command line in `dir`. */
    bough: (...args: string[]) => outputOf(spawn(args)),
    [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }),
  };
}

export async function outputOf(child: Deno.ChildProcess) {
  const { code, stdout, stderr } = await child.output();
  return { code, out: new TextDecoder().decode(stdout), err: new TextDecoder().decode(stderr) };
}
