import { FaultError, messageOf } from "../faults.ts";
import type { Model } from "../models/model.ts";
import type { Role } from "../roles/role.ts";
import type { Tool } from "../tools/tool.ts";
import { ASK } from "./ask/ask.ts";
import type { Kit } from "./state.ts";

export interface KitSources {
  /** An `Error` stands for a role whose file is broken. */
  readonly roles: ReadonlyMap<string, Role | Error>;
  /** The role's tools, all but `ask`. */
  tools(role: Role): readonly Tool[] | Promise<readonly Tool[]>;
  model(role: Role): Model | Promise<Model>;
}

/** Builds each role when it is first asked for. One that failed is built anew the next time. */
export function kitBuilder(sources: KitSources, readOnly: boolean): (role: string) => Promise<Kit> {
  const kits = new Map<string, Promise<Kit>>();
  return (name) => {
    let kit = kits.get(name);
    if (!kit) {
      kits.set(name, kit = buildKit(name, sources, readOnly));
      kit.catch(() => kits.delete(name));
    }
    return kit;
  };
}

export function unknownRole(name: string, roles: KitSources["roles"]): string {
  return `There is no role named ${name}. The roles are: ${[...roles.keys()].join(", ")}`;
}

export function brokenRole(name: string, cause: unknown): string {
  return `The role ${name} cannot be built: ${messageOf(cause)}`;
}

async function buildKit(name: string, sources: KitSources, readOnly: boolean): Promise<Kit> {
  const role = sources.roles.get(name);
  if (!role) throw new FaultError("UnknownRoleError", unknownRole(name, sources.roles));
  if (role instanceof Error) throw new FaultError("RoleBuildError", brokenRole(name, role));
  let declared: readonly Tool[];
  try {
    declared = await sources.tools(role);
  } catch (error) {
    throw new FaultError("RoleBuildError", brokenRole(name, error));
  }
  const mayAsk = role.tools.includes(ASK.name);
  const withheld = readOnly ? declared.filter((tool) => tool.changes).map((tool) => tool.name) : [];
  return {
    role,
    model: await sources.model(role),
    tools: [...mayAsk ? [ASK] : [], ...declared.filter((tool) => !withheld.includes(tool.name))],
    withheld,
    subagents: mayAsk ? subagentsOf(role, sources.roles) : [],
  };
}

function subagentsOf({ name: own, asks }: Role, roles: KitSources["roles"]): Kit["subagents"] {
  return [...roles]
    .filter(([name]) => asks.includes(name) || (asks.includes("*") && name !== own))
    .map(([name, role]) => ({
      name,
      description: role instanceof Error ? "Unavailable: its definition is broken." : role.description,
    }));
}
