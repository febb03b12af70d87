import type { Grant } from "../runtime/bough.ts";

export const GRANTS: readonly Grant[] = ["net", "run", "ffi"];

/** Revokes the supervisor's grants for good. A Worker that has already started keeps its own. */
export function giveUp(grants: readonly Grant[]): void {
  for (const name of grants) Deno.permissions.revokeSync({ name });
}
