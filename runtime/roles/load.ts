import { basename, dirname, join } from "node:path";
import { readDefinition } from "../extensions/front_matter.ts";
import { loadSkills, type Skills, withSkills } from "../extensions/skills.ts";
import { messageOf, UsageError } from "../faults.ts";
import { anchorModel } from "../models/choose.ts";
import { entriesOf } from "../stored.ts";
import { RoleFields, toRole } from "./define.ts";
import type { Role } from "./role.ts";

const BUILT_IN = join(import.meta.dirname!, "builtin");
/** `agents` is where Claude Code keeps them, so that `--agents .claude` works. */
const ROLE_FOLDERS = ["agents", "roles"];

/**
 * The built-in roles, then those of each folder (laid out like `.agents/`); a later one replaces an earlier one of the
 * same name. A malformed file gives an error under its file's name, and does not stop the others.
 */
export function loadRoles(
  folders: readonly string[] = [],
  skills: Skills = loadSkills(folders),
): Map<string, Role | Error> {
  const places = [BUILT_IN, ...folders.flatMap((folder) => ROLE_FOLDERS.map((name) => join(folder, name)))];
  const files = places.flatMap(entriesOf).filter((file) => file.endsWith(".md") && basename(file) !== "README.md");
  return new Map(files.map((file) => readRole(file, skills)));
}

function readRole(file: string, skills: Skills): [string, Role | Error] {
  let name = basename(file, ".md");
  try {
    const { fields, body } = readDefinition(file, RoleFields);
    name = fields.name ?? name;
    const role = toRole(name, fields, body);
    return [name, withSkills({ ...role, ...role.model && { model: anchorModel(role.model, dirname(file)) } }, skills)];
  } catch (error) {
    return [name, error instanceof UsageError ? error : new UsageError(`${file}: ${messageOf(error)}`)];
  }
}
