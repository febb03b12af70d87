import { fileURLToPath } from "node:url";
import { SandboxError } from "../fault.ts";
import { frameOf, messagesOf } from "./frames.ts";
import type { Grants, Launched, Listener } from "./launch.ts";

export function launchProcess(entry: URL, { root, write, except }: Required<Grants>, listener: Listener): Launched {
  // A comma would split the flag's path, and there is no escape for it. That is also why the root is given as ".".
  if (except.includes(",")) {
    const remedy = "move it, or take the comma out of its name";
    throw new SandboxError("AccessDeniedError", `Deno cannot keep tools out of ${except}: ${remedy}`);
  }
  const denied = `./${except}`;
  const child = new Deno.Command(Deno.execPath(), {
    args: [
      "run",
      "--quiet",
      "--no-prompt",
      `--config=${fileURLToPath(new URL("../../deno.json", import.meta.url))}`,
      "--allow-read=.",
      `--deny-read=${denied}`,
      ...write ? ["--allow-write=.", `--deny-write=${denied}`] : [],
      entry.href,
    ],
    cwd: root,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
    // Ctrl-C is for the supervisor to act on. The child ends when its input does.
    detached: true,
  }).spawn();

  const input = child.stdin.getWriter();
  // A pipe breaks only when the child has gone, which its status reports.
  const ignore = (): void => {};
  Promise.try(async () => {
    for await (const message of messagesOf(child.stdout)) listener.message(message);
  }).catch(ignore).then(() => child.status).then(({ code }) => listener.died(`exit status ${code}`));

  return {
    send: (message) => void input.write(frameOf(message)).catch(ignore),
    kill(): void {
      input.abort().catch(ignore);
      Promise.try(() => child.kill("SIGKILL")).catch(ignore);
    },
  };
}
