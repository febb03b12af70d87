import { UsageError } from "../../runtime/faults.ts";
import { wordsOf } from "../../runtime/models/local/reading/pieces.ts";
import { FORMULA_WORDS, NUMBER_CONSTANTS, TEXT_CONSTANTS } from "../../runtime/models/local/symbols.ts";
import type { JsonSchema, Tool } from "../../runtime/tools/tool.ts";
import type { PlannedArgument, PlannedArguments, Planner, Term } from "../traces/plan.ts";
import type { Lesson } from "./lesson_file.ts";

/** What a placeholder stands for in one task. A choice is a plain symbol. */
export type Binding = (placeholder: string) => Term;

const MENTION = /^\$([a-z]+\d?)(?:\.(\w+))?$/;

/** Writes a lesson's calls into a plan, and gives its answer. What no model could write is a `UsageError`. */
export function makeCalls(lesson: Lesson, tools: readonly Tool[], planner: Planner, binding: Binding): Term[] {
  const results = new Map<string, Term>();
  let { place } = lesson;
  function refuse(reason: string): never {
    throw new UsageError(`${place}: ${reason}`);
  }

  function mentioned(text: string): Term | undefined {
    const [, name, field] = MENTION.exec(text) ?? [];
    if (!name) return undefined;
    const result = results.get(name) as Extract<Term, { result: unknown }> | undefined;
    if (result) return { ...result, field };
    return field ? refuse(`no earlier call is named "as: ${name}"`) : binding(name);
  }

  function formulaOf(text: string): Term[] {
    return (text.match(/\$[\w.]+|[\w.]+|\S/g) ?? []).map((token): Term => {
      if (MENTION.exec(token)?.[2]) refuse(`a formula takes a whole result, not a field such as ${token}`);
      if (NUMBER_CONSTANTS.includes(token)) return { constant: token };
      return FORMULA_WORDS.includes(token) ? token : mentioned(token) ?? refuse(unwritable(token));
    });
  }

  function argumentOf(given: unknown, schema: JsonSchema): PlannedArgument | PlannedArguments {
    if (typeof given === "boolean") return given;
    if (schema.items) return [given].flat().map((item) => argumentOf(item, schema.items!)) as Term[];
    if (typeof given === "object" && given !== null && schema.properties) return argumentsOf(given, schema);
    const text = typeof given === "object" ? JSON.stringify(given) : String(given);
    if (schema.format === "expression") return { phrase: formulaOf(text) };
    const term = mentioned(text);
    if (schema.enum) {
      const choice = term ?? text;
      if (schema.enum.some((option) => String(option) === choice)) return choice;
      refuse(`${text} must be one of ${schema.enum.join(", ")}, or a placeholder whose choices are among them`);
    }
    if (term) return term;
    if (NUMBER_CONSTANTS.includes(text)) return { constant: text };
    return TEXT_CONSTANTS.includes(text) ? text : refuse(unwritable(text));
  }

  function argumentsOf(given: object, { properties = {}, required = [] }: JsonSchema): PlannedArguments {
    const unknown = Object.keys(given).find((name) => !Object.hasOwn(properties, name));
    if (unknown) refuse(`there is no argument ${unknown}, only ${Object.keys(properties).join(", ")}`);
    const missing = required.find((name) => !Object.hasOwn(given, name));
    if (missing) refuse(`the argument ${missing} is missing`);
    const planned = Object.entries(given).map(([name, value]) => [name, argumentOf(value, properties[name])]);
    return Object.fromEntries(planned);
  }

  const made = lesson.calls.map((call) => {
    place = call.place;
    const held = tools.filter(({ name }) => planner.role.tools.includes(name));
    const tool = held.find(({ name }) => name === call.tool) ??
      refuse(`a lesson for ${lesson.role} can call ${held.map(({ name }) => name).join(", ")}, but not ${call.tool}`);
    const result = planner.call(tool.name, argumentsOf(call.args, tool.parameters), { changes: tool.changes });
    if (call.as) results.set(call.as, result);
    return result;
  });
  if (!lesson.answer) return made.slice(-1);
  place = lesson.answer.place;
  return lesson.answer.text.trim().split(/[\s,]+/).map((text) =>
    results.has(MENTION.exec(text)?.[1] ?? "")
      ? mentioned(text)!
      : refuse(`${text} is not a call's result or its field`)
  );
}

function unwritable(text: string): string {
  return `the model cannot write ${
    JSON.stringify(text)
  }: it takes values only from a placeholder, an earlier result, ` +
    `an enum, or ${NUMBER_CONSTANTS.join(" ")}`;
}

/** The agent's task for the lesson's role. Its plain strings are the words that the agent has to know. */
export function askPhrase(ask: string, binding: Binding): Term[] {
  return ask.split(/(\$[a-z]+\d?)/).flatMap((part, index): Term[] => {
    const term = index % 2 === 1 ? binding(part.slice(1)) : part;
    return typeof term === "string" ? wordsOf(term) : [term];
  });
}
