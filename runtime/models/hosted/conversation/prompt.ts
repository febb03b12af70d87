import { cut } from "../../../report/phrases.ts";
import { showValue } from "../../../report/show_value.ts";
import type { Reference } from "../../../values.ts";
import type { Brief, Outcome } from "../../model.ts";
import { PAGE_LENGTH } from "../page.ts";
import type { Message } from "../protocol.ts";

const CONVENTIONS = `A result is JSON: "ref" is its reference, "label" says what it is, and "value" holds all of it. \
A long one has only its "start". Any argument may be {"ref": "ID"}, which stands for all of that result, or \
{"ref": "ID", "field": "NAME"} for one named item of it. End by calling finish or give_up, with no other call beside it.`;

const START_LENGTH = 1000;
const MOST_EXCHANGES = 20;

/** What a chat template would take for a marker of its own. llama.cpp and Ollama do so inside a message too. */
const MARKER =
  /<(?=[|｜]|\/?(?:s|[be]os|think|tool_\w+|\w+_of_turn)>)|\[(?=\/?(?:INST|SYSTEM_PROMPT|(?:AVAILABLE_)?TOOL\w+)\])/g;

/** The instructions, the session's earlier tasks, and the task with its inputs. */
export function openingMessages({ role, subagents, earlier, task, inputs }: Brief): Message[] {
  const roles = subagents.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, " ")}`);
  const system = [role.instructions.trim(), roles.length > 0 && `You may ask:\n${roles.join("\n")}`, CONVENTIONS];
  const named = Object.entries(inputs).map(([name, input]) => [name, shown(input)]);
  const messages: Message[] = [{ role: "system", content: paragraphs(system) }];
  let lastResult: string | undefined;
  for (const exchange of earlier.slice(-MOST_EXCHANGES)) {
    messages.push(
      textMessage("user", paragraphs([lastResult, prose(cut(exchange.task, PAGE_LENGTH))])),
      textMessage("assistant", prose(cut(exchange.answer, PAGE_LENGTH)) || "No answer."),
    );
    // In the user's turn, so that the model does not learn to end its own answers like this.
    lastResult = exchange.result && `The result of the last task: ${asData(shown(exchange.result))}`;
  }
  const given = named.length > 0 && `The inputs, by name: ${asData(Object.fromEntries(named))}`;
  return [...messages, textMessage("user", paragraphs([lastResult, prose(task), given]))];
}

export function outcomeText(outcome: Outcome): string {
  if ("fault" in outcome) return asData(outcome.fault);
  return asData({ ...shown(outcome.result), ...outcome.warnings.length > 0 && { warnings: outcome.warnings } });
}

export function textMessage(role: "user" | "assistant", text: string): Message {
  return { role, content: [{ type: "text", text }] };
}

function shown({ id, label, value }: Reference): object {
  const text = showValue(value, PAGE_LENGTH + 1);
  const whole = text.length <= PAGE_LENGTH && (value.kind !== "file" || value.whole);
  return { ref: id, ...label && { label }, ...whole ? { value: text } : { start: showValue(value, START_LENGTH) } };
}

/** JSON, so that no text can pass for a reference, a fault or another turn. */
function asData(data: unknown): string {
  return JSON.stringify(data).replace(MARKER, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

function prose(text: string): string {
  return text.search(MARKER) < 0 ? text : asData(text);
}

function paragraphs(texts: readonly (string | false | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
