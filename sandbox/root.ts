import { SandboxError } from "./fault.ts";
import { isMissing, systemFault } from "./system_errors.ts";

/** The real path of the folder that a sandbox is opened on. */
export function rootOf(dir: string): string {
  const refusal = (reason: string): SandboxError =>
    new SandboxError("FileNotFoundError", `Cannot use the folder ${dir}: ${reason}`);
  try {
    const root = Deno.realPathSync(dir);
    if (Deno.statSync(root).isDirectory) return root;
  } catch (error) {
    throw isMissing(error) ? refusal("it does not exist") : systemFault(error, "read", dir);
  }
  throw refusal("it is a file");
}
