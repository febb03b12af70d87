import * as v from "valibot";
import { SandboxError } from "../../../sandbox/fault.ts";
import { SEARCH_LIMITS } from "../../../sandbox/limits.ts";
import { isPattern } from "../../../sandbox/paths.ts";
import type { EntryKind, FileHandle, LineRange, Match } from "../../../sandbox/types.ts";
import type { Item, Value } from "../../values.ts";
import { defineTool, textArgument, type Tool, type ToolContext, type ToolResult } from "../tool.ts";
import { matching, skippedWarnings, wholeText } from "./shared.ts";

const START_CHARACTERS = 2000;
const START_OF_MANY = 200;

function lineArgument(description: string): v.OptionalSchema<v.GenericSchema<number>, undefined> {
  return v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.metadata({ description })));
}

export const read: Tool = defineTool({
  name: "read",
  description: "Read a text file, whole or some of its lines. A folder or a pattern gives a list of its files.",
  args: {
    path: textArgument("The file, or a folder or pattern.", "path"),
    from: lineArgument("The first line to read, counting from 1."),
    to: lineArgument("The last line to read."),
    last: lineArgument("Read this many lines from the end, instead of from and to."),
  },
  async run({ path, from, to, last }, context) {
    const { sandbox } = context;
    const lines = describeRange({ from, to, last });
    const [kind] = lines ? [] : await sandbox.kinds([path]);
    if (kind === "folder" || kind === "missing" && isPattern(path)) return readMany(path, kind, context);
    const file = await sandbox.open(path);
    const files = [file.path];
    if (!lines) return { value: await fileValue(file, START_CHARACTERS, context), label: file.path, files };
    const label = `${lines} of ${file.path}`;
    return { value: { kind: "text", text: await wholeText(context, file, label, { from, to, last }) }, label, files };
  },
});

async function fileValue(file: FileHandle, limit: number, { sandbox }: ToolContext): Promise<Value> {
  const { text, whole } = await sandbox.text(file, { limit });
  return { kind: "file", file, start: text, whole };
}

async function readMany(pattern: string, kind: EntryKind, context: ToolContext): Promise<ToolResult> {
  const { paths, skipped } = await matching(context, pattern);
  const items: Item[] = [];
  for (const name of paths) {
    context.signal.throwIfAborted();
    items.push({ name, value: await fileValue(await context.sandbox.open(name), START_OF_MANY, context) });
  }
  const label = `the ${groupName(pattern, kind)}`;
  return { value: { kind: "list", items }, label, files: paths, warnings: skippedWarnings(skipped) };
}

function groupName(pattern: string, kind: EntryKind): string {
  return /^[./]*$|^\*$/.test(pattern) ? "files" : `files ${kind === "folder" ? "in" : "matching"} ${pattern}`;
}

export const list: Tool = defineTool({
  name: "list",
  description: "List the files, those in sub-folders too.",
  args: { pattern: v.optional(textArgument("Only this folder, or names that match, such as *.csv.", "path")) },
  async run({ pattern = "" }, context) {
    const { paths, skipped } = await matching(context, pattern);
    const [kind] = await context.sandbox.kinds([pattern]);
    return { value: listOf(paths), label: `the ${groupName(pattern, kind)}`, warnings: skippedWarnings(skipped) };
  },
});

export const search: Tool = defineTool({
  name: "search",
  description: "Find the files or lines that contain a text, in any letter case.",
  args: {
    text: textArgument("The text to find, taken literally."),
    path: v.optional(textArgument("A file, folder or pattern to search. All files by default.", "path")),
    show: v.optional(v.pipe(
      v.picklist(["files", "lines"]),
      v.metadata({ description: "What to give: by default the lines of one file, or the names of several." }),
    )),
  },
  async run({ text, path = "", show }, context) {
    const [kind] = await context.sandbox.kinds([path]);
    if (kind === "missing") await matching(context, path);
    const { matches, skipped } = await context.sandbox.search(text, path);
    const shown = show ?? (kind === "file" ? "lines" : "files");
    const files = matches.map((match) => match.path);
    const where = path === "" || path === "*"
      ? ""
      : ` ${kind !== "missing" || shown === "lines" ? "in" : "matching"} ${path}`;
    return {
      value: listOf(shown === "files" ? files : linesOf(matches, kind !== "file")),
      label: `the ${shown}${where} that contain "${text}"`,
      files: kind === "file" ? [path] : files,
      warnings: [...skippedWarnings(skipped), ...undecodedWarnings(text, matches)],
    };
  },
});

function undecodedWarnings(text: string, matches: readonly Match[]): string[] {
  if (/^\p{ASCII}*$/u.test(text)) return [];
  const doubtful = matches.filter(({ lines }) => lines.some((line) => line.text.includes("\uFFFD")));
  if (doubtful.length === 0) return [];
  const others = doubtful.length > 1 ? ` (and ${doubtful.length - 1} more like it)` : "";
  return [`${doubtful[0].path} is not UTF-8, so any accented letter in it matched "${text}"${others}`];
}

/** Undefined for the whole file. */
function describeRange({ from, to, last }: LineRange): string | undefined {
  if (last && (from || to)) throw new SandboxError("InvalidArgumentsError", "Give last, or from and to, but not both");
  if (from && to && to < from) throw new SandboxError("InvalidArgumentsError", `Line ${to} comes before line ${from}`);
  if (last) return last === 1 ? "the last line" : `the last ${last} lines`;
  if (!to) return from ? `lines ${from} to the end` : undefined;
  if ((from ?? 1) === 1) return to === 1 ? "the first line" : `the first ${to} lines`;
  return from === to ? `line ${to}` : `lines ${from} to ${to}`;
}

function linesOf(matches: readonly Match[], withPlaces: boolean): string[] {
  if (matches.some(({ count, lines }) => lines.length < count)) {
    const { lines, lineLength, characters } = SEARCH_LIMITS;
    const limit = `${lines} lines of ${lineLength} characters, and ${characters} characters in all`;
    throw new SandboxError("LimitExceededError", `Too much matches: a search gives at most ${limit}`);
  }
  return matches.flatMap(({ path, lines }) =>
    lines.map(({ number, text }) => withPlaces ? `${path}:${number}: ${text}` : text)
  );
}

function listOf(texts: readonly string[]): Value {
  return { kind: "list", items: texts.map((text) => ({ value: { kind: "text", text } })) };
}
