import type { Reading } from "./folder/folder.ts";
import type { Rules } from "./folder/policy.ts";
import type { Gate } from "./gate/gate.ts";
import { LIMITS } from "./limits.ts";
import type { Sandbox, SandboxOptions } from "./types.ts";

export function rulesOf({ limits = "standard", allowPrivate = [] }: SandboxOptions): Rules {
  const allowed = allowPrivate.map((path) => path.replace(/^\.\/|\/+$/g, "")).filter((path) => path !== "");
  return { limits: LIMITS[limits], allowPrivate: allowed, privatePaths: [] };
}

export function assemble(reading: Reading, gate: Gate, { readOnly = false, dryRun = false }: SandboxOptions): Sandbox {
  return {
    ...reading,
    // A question about no paths is not worth a trip to the Worker.
    kinds: (paths) => paths.length > 0 ? reading.kinds(paths) : Promise.resolve([]),
    readOnly,
    dryRun,
    change: (changes, author, signal) => gate.change(changes, author, signal),
    rollBack: (runs) => gate.rollBack(runs),
  };
}
