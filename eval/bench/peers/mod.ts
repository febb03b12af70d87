import { existsSync } from "node:fs";
import { join } from "node:path";
import { homeFolder } from "../../../runtime/config.ts";
import { runProgram } from "../programs.ts";
import type { Rig } from "../rig.ts";

/** All that a peer's script prints if it cannot import its library. */
const MISSING = "missing";

export type Reply<Answer> = { readonly answer: Answer; readonly skipped?: undefined } | {
  readonly answer?: undefined;
  readonly skipped: string;
};

function peersFolder(): string {
  return join(homeFolder(), "peers");
}

export function findPython(): string {
  const own = join(peersFolder(), "venv", Deno.build.os === "windows" ? "Scripts/python.exe" : "bin/python");
  return Deno.env.get("BOUGH_PYTHON") || (existsSync(own) ? own : "python3");
}

/** Each script takes the path of a JSON job, and prints one JSON answer. */
const PEERS = {
  "node-llama-cpp": () => ["node", "llama_cpp.mjs", Deno.env.get("BOUGH_LLAMA") || peersFolder()],
  "PyTorch": () => [findPython(), "pytorch.py"],
};

export async function askPeer<Answer>(rig: Rig, peer: keyof typeof PEERS, job: unknown): Promise<Reply<Answer>> {
  const [command, script, ...more] = PEERS[peer]();
  const path = join(rig.root, "job.json");
  await Deno.writeTextFile(path, JSON.stringify(job));
  const notInstalled = { skipped: `${peer} is not installed` };
  try {
    const args = [join(import.meta.dirname!, script), path, ...more];
    const { success, output, errors } = await runProgram(rig, { command, args });
    if (!success) return { skipped: `${peer} failed: ${errors.trim().slice(-400)}` };
    return output === MISSING ? notInstalled : { answer: JSON.parse(output.split("\n").at(-1)!) };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return notInstalled;
    throw error;
  }
}
