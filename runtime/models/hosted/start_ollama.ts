import { setTimeout } from "node:timers/promises";
import { FaultError, messageOf } from "../../faults.ts";
import { type Endpoint, type Environment, hostOf } from "./endpoint.ts";

const START_SECONDS = 20;
const POLL_MS = 100;

/** Starts `ollama serve` if nothing listens yet. It is left running, so that its model stays loaded for the next task. */
export async function ensureOllama(
  endpoint: Endpoint,
  env: Environment,
  isListening: () => Promise<boolean>,
): Promise<void> {
  if (await isListening()) return;
  const server = spawnServer(endpoint, env);
  server.unref();
  let exited = false;
  server.status.then(() => exited = true);
  const deadline = performance.now() + START_SECONDS * 1000;
  while (!exited && performance.now() < deadline) {
    await setTimeout(POLL_MS);
    // One that has exited may have lost the port to another that started at the same time.
    if (await isListening()) return;
  }
  if (!exited) server.kill();
  const what = exited ? "stopped as soon as it was started" : `did not start within ${START_SECONDS} seconds`;
  throw new FaultError("ProviderUnavailableError", `Ollama ${what}. To see why, run: ollama serve`);
}

function spawnServer(endpoint: Endpoint, env: Environment): Deno.ChildProcess {
  const withoutKeys = Object.entries(env).filter(([name, value]) => value !== undefined && !name.endsWith("_API_KEY"));
  try {
    return new Deno.Command("ollama", {
      args: ["serve"],
      clearEnv: true,
      env: { ...Object.fromEntries(withoutKeys), OLLAMA_HOST: hostOf(endpoint) },
      stdin: "null",
      stdout: "null",
      stderr: "null",
      detached: true,
    }).spawn();
  } catch (error) {
    const message = error instanceof Deno.errors.NotFound
      ? `Ollama is not installed. Get it from https://ollama.com/download, then run: ollama pull ${endpoint.model}`
      : `Ollama is not running, and cannot be started (${messageOf(error)}). Run: ollama serve`;
    throw new FaultError("ProviderUnavailableError", message);
  }
}
