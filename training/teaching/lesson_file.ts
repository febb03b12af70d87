import * as v from "valibot";
import { messageOf, UsageError } from "../../runtime/faults.ts";
import { wordsOf } from "../../runtime/models/local/reading/pieces.ts";
import { Version } from "../../runtime/stored.ts";
import { parseWording } from "../tasks/wordings.ts";
import { type Path, readYaml } from "./yaml.ts";

type Nodes = ReturnType<typeof parseWording>;

const Name = v.pipe(v.string(), v.regex(/^[a-z]+\d?$/, "a name is lower-case letters, and at most one digit"));
const Lines = v.string("give a block of lines, after a |");
const Samples = v.pipe(
  v.array(v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.nonEmpty("a sample is empty"))),
  v.nonEmpty("give at least one sample"),
);
const Choices = v.pipe(
  v.record(v.string(), v.string(), "give a list of samples, or a mapping from each choice to its wording"),
  v.minEntries(1, "give at least one choice"),
);

const Contents = v.strictObject({
  version: v.optional(Version, 1),
  values: v.optional(v.record(Name, v.lazy((input) => Array.isArray(input) ? Samples : Choices)), {}),
  files: v.optional(v.record(v.string(), v.string()), {}),
  rules: v.optional(v.record(v.pipe(v.string(), v.regex(/^[\w.]+$/, "not a rule's name")), Lines), {}),
  lessons: v.pipe(
    v.array(v.strictObject({
      role: v.string(),
      ask: v.optional(v.string()),
      calls: v.pipe(
        v.array(v.strictObject({
          tool: v.string(),
          args: v.optional(v.record(v.string(), v.unknown()), {}),
          as: v.optional(Name),
        })),
        v.nonEmpty("give at least one call"),
      ),
      answer: v.optional(v.string()),
      say: v.optional(Lines, ""),
      np: v.optional(Lines, ""),
    })),
    v.nonEmpty("give at least one lesson"),
  ),
  declines: v.optional(Lines, ""),
});

/** Each `place` is `FILE:LINE`. */
export interface Wording {
  readonly place: string;
  readonly nodes: Nodes;
}

export interface Template {
  readonly place: string;
  readonly text: string;
}

export interface LessonCall {
  readonly place: string;
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly as?: string;
}

export interface Lesson {
  readonly place: string;
  readonly role: string;
  /** The words in which the agent asks the role. */
  readonly ask?: Template;
  readonly calls: readonly LessonCall[];
  readonly answer?: Template;
  /** Whole requests, and noun phrases for the result. */
  readonly say: readonly Wording[];
  readonly np: readonly Wording[];
}

export interface LessonFile {
  readonly lessons: readonly Lesson[];
  readonly declines: readonly Wording[];
  readonly samples: ReadonlyMap<string, readonly string[]>;
  /** By placeholder, how each of its choices is worded. */
  readonly choices: ReadonlyMap<string, ReadonlyMap<string, Wording>>;
  readonly files: Readonly<Record<string, string>>;
  /** Every word of the wordings. */
  readonly words: readonly string[];
}

export async function readLessonFile(file: string): Promise<LessonFile> {
  const { data, placeOf } = await readYaml(file, Contents);
  const words = new Set<string>();

  function linesOf(block: string, path: Path): Template[] {
    const lines = block.split("\n").map((text, index) => ({ place: placeOf(path, index), text: text.trim() }));
    return lines.filter(({ text }) => text !== "" && !text.startsWith("#"));
  }

  const rules = new Map<string, Nodes[]>();

  /** The file's own rules become choices, and any other is left to the built-in grammar. */
  function linked(nodes: Nodes, place: string, within: readonly string[]): Nodes {
    return nodes.map((node) => {
      if (typeof node === "string") return node;
      if ("choice" in node) return { choice: node.choice.map((option) => linked(option, place, within)) };
      const { sigil, name } = node;
      if (sigil !== "<" || !Object.hasOwn(data.rules, name)) return node;
      if (within.includes(name)) throw new UsageError(`${place}: the rule <${name}> uses itself`);
      const choice = rules.getOrInsertComputed(
        name,
        () => linesOf(data.rules[name], ["rules", name]).map((line) => parsed(line, [...within, name])),
      );
      if (choice.length === 0) throw new UsageError(`${place}: the rule <${name}> has no lines`);
      return { choice };
    });
  }

  function parsed({ place, text }: Template, within: readonly string[]): Nodes {
    for (const word of wordsOf(text.replace(/<[\w.]+>|[$@]\w+/g, " "))) if (/^\p{L}+$/u.test(word)) words.add(word);
    let nodes: Nodes;
    try {
      nodes = parseWording(text);
    } catch (cause) {
      throw new UsageError(`${place}: ${messageOf(cause)}`, { cause });
    }
    return linked(nodes, place, within);
  }

  const wordingOf = (line: Template): Wording => ({ place: line.place, nodes: parsed(line, []) });
  const lessons = data.lessons.map((lesson, index): Lesson => {
    const at = (...path: Path): string => placeOf(["lessons", index, ...path]);
    const [say, np] = (["say", "np"] as const).map((key) =>
      linesOf(lesson[key], ["lessons", index, key]).map(wordingOf)
    );
    const [ask, answer] = (["ask", "answer"] as const).map((key) =>
      lesson[key] ? { place: at(key), text: lesson[key] } : undefined
    );
    if (say.length + np.length === 0) throw new UsageError(`${at()}: give the lesson wordings, under say or np`);
    const calls = lesson.calls.map((call, number) => ({ ...call, place: at("calls", number) }));
    return { place: at(), role: lesson.role, ask, calls, answer, say, np };
  });

  const [samples, choices] = [new Map<string, string[]>(), new Map<string, Map<string, Wording>>()];
  for (const [name, value] of Object.entries(data.values)) {
    if (Array.isArray(value)) samples.set(name, value);
    else {
      const worded = Object.entries(value).map(([choice, text]) =>
        [choice, wordingOf({ place: placeOf(["values", name, choice]), text })] as const
      );
      choices.set(name, new Map(worded));
    }
  }
  const declines = linesOf(data.declines, ["declines"]).map(wordingOf);
  return { lessons, declines, samples, choices, files: data.files, words: [...words] };
}
