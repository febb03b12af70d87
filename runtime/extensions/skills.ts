import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import * as v from "valibot";
import { FaultError } from "../faults.ts";
import type { Role } from "../roles/role.ts";
import { entriesOf } from "../stored.ts";
import { defineTool, textArgument, type Tool } from "../tools/tool.ts";
import { readDefinition } from "./front_matter.ts";

export interface Skill {
  readonly name: string;
  readonly description: string;
  readonly instructions: string;
  readonly folder: string;
}

export type Skills = ReadonlyMap<string, Skill | Error>;

const LARGEST_RESOURCE = 200_000;

const SkillFields = v.object({
  name: v.pipe(
    v.string(),
    v.maxLength(64),
    v.regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "use lower-case letters, digits and single hyphens"),
  ),
  description: v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(1024)),
});

/** Finds `skills/NAME/SKILL.md` in each folder. A later folder's skill replaces an earlier one's of the same name. */
export function loadSkills(folders: readonly string[]): Skills {
  const skills = new Map<string, Skill | Error>();
  for (const folder of folders.flatMap((folder) => entriesOf(join(folder, "skills")))) {
    const file = join(folder, "SKILL.md");
    if (!existsSync(file)) continue;
    try {
      const { fields, body } = readDefinition(file, SkillFields);
      skills.set(fields.name, { ...fields, instructions: body, folder });
    } catch (error) {
      skills.set(basename(folder), error as Error);
    }
  }
  return skills;
}

/** Puts the role's own skills into its instructions, where they cost no step, and lists the others for `skill`. */
export function withSkills(role: Role, skills: Skills): Role {
  const sections = [role.instructions];
  for (const name of role.skills) {
    const skill = findSkill(skills, name);
    sections.push(`## Skill: ${name}\n\n${skill.instructions}`);
  }
  const others = usable(skills).filter(({ name }) => !role.skills.includes(name));
  const tools = role.tools.filter((name) => name !== "skill");
  if (others.length > 0) {
    const list = others.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
    sections.push(`## More skills\n\nIf one of these fits the task, load it with \`skill\` first.\n\n${list}`);
    tools.push("skill");
  }
  return { ...role, instructions: sections.join("\n\n"), tools };
}

/** Everything is read here and now, so that no path that a model writes is ever opened outside the sandbox. */
export function skillTool(skills: Skills): Tool {
  const resources = new Map(usable(skills).map(({ name, folder }) => [name, resourcesOf(folder)]));
  return defineTool({
    name: "skill",
    description: "Loads a skill's instructions, or a file that they refer to.",
    args: {
      name: textArgument("The skill's name."),
      file: v.optional(textArgument("A file of the skill, such as references/terms.md.")),
    },
    run({ name, file }) {
      const { instructions } = findSkill(skills, name);
      const text = file === undefined ? instructions : resources.get(name)?.get(file);
      if (text === undefined) throw new FaultError("FileNotFoundError", `The skill ${name} has no file ${file}.`);
      return { value: { kind: "text", text }, label: file ? `${file} of the skill ${name}` : `the skill ${name}` };
    },
  });
}

function resourcesOf(folder: string): Map<string, string> {
  const inside = realpathSync(folder) + sep;
  const files = [folder, join(folder, "references"), join(folder, "assets")].flatMap(entriesOf).filter((file) => {
    const info = statSync(file, { throwIfNoEntry: false });
    return info?.isFile() && info.size <= LARGEST_RESOURCE && realpathSync(file).startsWith(inside);
  });
  const nameOf = (file: string): string => relative(folder, file).replaceAll(sep, "/");
  return new Map(files.map((file) => [nameOf(file), readFileSync(file, "utf8")]));
}

function usable(skills: Skills): Skill[] {
  return [...skills.values()].filter((skill): skill is Skill => !(skill instanceof Error));
}

function findSkill(skills: Skills, name: string): Skill {
  const skill = skills.get(name) ?? new FaultError("InvalidArgumentsError", `There is no skill ${name}.`);
  if (skill instanceof Error) throw skill;
  return skill;
}
