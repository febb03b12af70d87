import { distance } from "fastest-levenshtein";
import { SandboxError } from "../../../sandbox/fault.ts";
import { nameOf, splitExtension } from "../../../sandbox/paths.ts";
import type { Content } from "../../../sandbox/types.ts";
import { excerptOf } from "../../excerpt.ts";
import { listed } from "../../report/phrases.ts";
import type { Described, Value } from "../../values.ts";
import { defineTool, textArgument, type Tool, type ToolContext, valueArgument } from "../tool.ts";
import { overwriteArgument, report } from "./shared.ts";

const QUOTED_CHARACTERS = 60;
const MOST_NUMBERS_SHOWN = 6;
const MOST_JOINED_CHARACTERS = 20_000_000;

export const write: Tool = defineTool({
  name: "write",
  description: "Save a text or a result as a new file. A table is saved as CSV.",
  changes: true,
  args: {
    path: textArgument("The file to make. Folders are made as needed.", "path"),
    content: valueArgument("What to save."),
    overwrite: overwriteArgument,
  },
  async run({ path, content, overwrite = false }, context) {
    await context.change([{ kind: "write", path, content: await contentOf(context, content.value), overwrite }]);
    return report(context, "save", `${describe(content)} to ${path}`);
  },
});

export const append: Tool = defineTool({
  name: "append",
  description: "Add a text or a result to the end of a file, on a new line.",
  changes: true,
  args: { path: textArgument("The file to add to.", "path"), content: valueArgument("What to add.") },
  async run({ path, content }, context) {
    await refuseLikelyTypo(context, path);
    const added = await contentOf(context, content.value);
    // Left open, the line would be joined to the next one that `>>` adds.
    const lines = typeof added === "string" ? ended(added) : added;
    const [changed] = await context.change([{ kind: "append", path, content: lines }]);
    return report(
      context,
      "add",
      `${describe(content)} to ${path}${changed?.effect === "created" ? ", a new file" : ""}`,
    );
  },
});

export const edit: Tool = defineTool({
  name: "edit",
  description: "Replace every occurrence of an exact text in a file.",
  changes: true,
  args: {
    path: textArgument("The file to edit.", "path"),
    find: textArgument("The exact text to replace."),
    replace: textArgument("The text to put in its place."),
  },
  async run({ path, find, replace }, context) {
    await context.change([{ kind: "edit", path, find, replace: intact(replace) }]);
    const [old, replacement] = [quoted(find) ?? "the text", quoted(replace) ?? "the new text"];
    return report(context, "replace", `${old} with ${replacement} in ${path}`);
  },
});

async function contentOf(context: ToolContext, value: Value): Promise<Content> {
  if (value.kind === "file") return value.file;
  if (value.kind === "text") return intact(value.text);
  const { text, whole } = await excerptOf(value, context.sandbox, MOST_JOINED_CHARACTERS);
  if (whole) return ended(intact(text));
  throw new SandboxError("LimitExceededError", `Cannot join files: the limit is ${MOST_JOINED_CHARACTERS} characters`);
}

function ended(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

/** Decoding leaves U+FFFD in place of bytes that it could not read, and saving that would lose them. */
function intact(text: string): string {
  if (!text.includes("\ufffd")) return text;
  const message = "The text has characters that did not decode, and would be saved damaged: save its source as UTF-8";
  throw new SandboxError("UnreadableFileError", message);
}

function describe({ value, label }: Described): string {
  if (value.kind === "number") return value.digits;
  if (value.kind === "file") return `the contents of ${value.file.path}`;
  const numbers = value.kind === "list" && value.items.length <= MOST_NUMBERS_SHOWN
    ? value.items.map(({ name, value }) => name === undefined && value.kind === "number" ? value.digits : "")
    : [];
  if (numbers.length > 0 && !numbers.includes("")) return listed(numbers);
  if (value.kind !== "text") return label || `the ${value.kind}`;
  return /^-?\d[\d.,]{0,40}\s*$/.test(value.text) ? value.text.trim() : quoted(value.text) ?? (label || "the text");
}

function quoted(text: string): string | undefined {
  const line = text.replace(/\r?\n$/, "");
  return line.length <= QUOTED_CHARACTERS && !line.includes("\n") ? `"${line}"` : undefined;
}

/** Appending makes a missing file, so a slip in the name would start a second list beside the first. */
async function refuseLikelyTypo({ sandbox }: ToolContext, path: string): Promise<void> {
  try {
    await sandbox.open(path);
  } catch (error) {
    if (!(error instanceof SandboxError) || error.name !== "FileNotFoundError") throw error;
    const options = error.candidates?.options.filter((other) => mayBeMeant(path, other)) ?? [];
    if (options.length > 0) throw new SandboxError(error.name, error.message, { of: "file", given: path, options });
  }
}

/** `week4.txt` beside `week3.txt`, or `b.txt` beside `a.txt`, is the next of a series rather than a slip. */
function mayBeMeant(given: string, other: string): boolean {
  const [a, b] = [given, other].map((path) => splitExtension(nameOf(path))[0].toLowerCase());
  const slips = Math.min(2, a.length - 3);
  return a === b || (a.replace(/\D/g, "") === b.replace(/\D/g, "") && distance(a, b) <= slips);
}
