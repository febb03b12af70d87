import { FaultError, messageOf } from "../faults.ts";
import type { Model } from "../models/model.ts";
import type { Role } from "../roles/role.ts";
import type { Tool } from "../tools/tool.ts";
import { ASK } from "./ask/ask.ts";
import type { Kit, SessionState } from "./state.ts";

export interface KitSources {
  /** An `Error` stands for a role whose file is broken. */
  readonly roles: ReadonlyMap<string, Role | Error>;
  /** The role's tools, all but `ask`. */
  tools(role: Role): readonly Tool[] | Promise<readonly Tool[]>;
  /** Asked for each run, since a session's model can change. */
  model(role: Role, onFallbackModel: boolean): Model | Promise<Model>;
  /** Whether a task that this top role declines is tried again, on the fallback model. */
  hasFallbackModel?(role: Role): boolean;
}

type Equipment = Omit<Kit, "model">;

/** Builds each role when it is first asked for. One that failed is built anew the next time. */
export function kitBuilder(sources: KitSources, readOnly: boolean): SessionState["kit"] {
  const built = new Map<string, Promise<Equipment>>();
  return async (name, onFallbackModel) => {
    const equipment = await built.getOrInsertComputed(name, () => equip(name, sources, readOnly)).catch((error) => {
      built.delete(name);
      throw error;
    });
    const model = await sources.model(equipment.role, onFallbackModel);
    return { ...equipment, model, tools: [...equipment.tools, ...model.tools ?? []] };
  };
}

export function unknownRole(name: string, roles: KitSources["roles"]): string {
  return `There is no role named ${name}. The roles are: ${[...roles.keys()].join(", ")}`;
}

export function brokenRole(name: string, cause: unknown): string {
  return `The role ${name} cannot be built: ${messageOf(cause)}`;
}

async function equip(name: string, sources: KitSources, readOnly: boolean): Promise<Equipment> {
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
