import type { Permission } from "../sandbox/host/permissions.ts";

/** What `Deno.permissions.query` says in one part of Bough, by question, such as `net` or `read /some/folder`. */
export type PermissionStates = Record<string, string>;

export function statesOf(permissions: readonly Permission[]): PermissionStates {
  return Object.fromEntries(permissions.map(({ name, path, state }) => [path ? `${name} ${path}` : name, state]));
}
