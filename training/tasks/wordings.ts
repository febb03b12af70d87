import { createHash } from "node:crypto";
import { join } from "node:path";
import { UsageError } from "../../runtime/faults.ts";
import { wordsOf } from "../../runtime/models/local/reading/pieces.ts";
import type { Random } from "./random.ts";

type Node = string | { readonly choice: readonly Node[][] } | { readonly sigil: string; readonly name: string };

interface Line {
  readonly nodes: readonly Node[];
  readonly formula?: string;
  readonly heldOut: boolean;
}

/** One way through a rule: its words with the variables still open, and what it picked up on the way. */
export interface Frame {
  readonly parts: (string | { readonly variable: string })[];
  readonly flags: Set<string>;
  formula?: string;
}

export type Share = "training" | "held-out";

const FOLDER = join(import.meta.dirname!, "../wordings");
const HEADING = /^\[([\w.]+)([^=\]]*)(?:=([^\]@]*)([^\]]*))?\]$/;
const TOKEN = /\\(.)|<([\w.]+)>|\$([a-z]+\d?)|@([a-z]\w*)|([{|}])|([^\\<$@{|}]+|.)/g;
/** One line in 32 is held out, in each rule that has enough of them. */
const HELD_OUT_BELOW = 8;
/** A rarer word may be a wording's own typo. */
const FEWEST_USES = 3;
const FEWEST_TO_SPLIT = 80;

export function parseWording(text: string): Node[] {
  const open: Node[][][] = [[[]]];
  for (const [, escaped, rule, variable, flag, mark, plain] of text.matchAll(TOKEN)) {
    const nodes = open.at(-1)!.at(-1)!;
    const name = rule ?? variable ?? flag;
    if (name) nodes.push({ sigil: rule ? "<" : variable ? "$" : "@", name });
    else if (mark === "{") open.push([[]]);
    else if (!mark || open.length === 1) nodes.push(escaped ?? plain ?? mark);
    else if (mark === "|") open.at(-1)!.push([]);
    else {
      const choice = open.pop()!;
      open.at(-1)!.at(-1)!.push({ choice });
    }
  }
  if (open.length > 1) throw new UsageError("a { is never closed");
  return open[0][0];
}

export function expandWording(nodes: readonly Node[], frame: Frame, random: Random, wordings: Wordings): Frame {
  for (const node of nodes) {
    if (typeof node === "string") frame.parts.push(node);
    else if ("choice" in node) expandWording(random.pick(node.choice), frame, random, wordings);
    else if (node.sigil === "<") wordings.expand(node.name, random, frame);
    else if (node.sigil === "$") frame.parts.push({ variable: node.name });
    else frame.flags.add(node.name);
  }
  return frame;
}

export function withVariables({ parts }: Frame): string {
  return parts.map((part) => typeof part === "string" ? part : `$${part.variable}`).join("");
}

function* linesOf(file: string): Generator<[string, Line]> {
  let heading: RegExpExecArray | null = null;
  for (const [index, raw] of Deno.readTextFileSync(join(FOLDER, file)).split("\n").entries()) {
    const text = raw.trim();
    if (text === "" || text.startsWith("#")) continue;
    const next = HEADING.exec(text);
    heading = next ?? heading;
    if (next) continue;
    try {
      if (!heading) throw new UsageError("a line stands before the first heading");
      const [, rule, flagsBefore, formula, flagsAfter = ""] = heading;
      const flags = parseWording(`${flagsBefore}${flagsAfter}`.replaceAll(" ", ""));
      const isList = rule.startsWith("words.") && /^\{[^{}]*\}$/.test(text);
      for (const wording of isList ? text.slice(1, -1).split("|") : [text]) {
        const heldOut = createHash("md5").update(wording).digest()[0] < HELD_OUT_BELOW;
        yield [rule, { nodes: [...parseWording(wording), ...flags], formula: formula?.trim(), heldOut }];
      }
    } catch (cause) {
      throw new UsageError(`${file}, line ${index + 1}: ${(cause as Error).message}`, { cause });
    }
  }
}

function wordingFiles(): string[] {
  return Array.from(Deno.readDirSync(FOLDER), ({ name }) => name).filter((name) => name.endsWith(".txt")).sort();
}

/** The words of the grammar, commonest first. */
export function knownWords(): string[] {
  const text = wordingFiles().map((file) => Deno.readTextFileSync(join(FOLDER, file))).join("\n");
  const words = wordsOf(text.replace(/^[[#].*|<[\w.]+>|[$@]\w+/gm, " ")).filter((word) => /^\D+$/.test(word));
  const counted = [...Map.groupBy(words, (word) => word)].filter(([, uses]) => uses.length >= FEWEST_USES);
  return counted.sort(([, a], [, b]) => b.length - a.length).map(([word]) => word);
}

/** The grammar in training/wordings, whose README gives its form. */
export class Wordings {
  readonly #rules = new Map<string, Line[]>();

  static readonly #loaded = new Map<Share, Wordings>();

  static of(share: Share): Wordings {
    if (!Wordings.#loaded.has(share)) Wordings.#loaded.set(share, new Wordings(share));
    return Wordings.#loaded.get(share)!;
  }

  private constructor(share: Share) {
    for (const [rule, line] of wordingFiles().flatMap((file) => [...linesOf(file)])) {
      if (!this.#rules.get(rule)?.push(line)) this.#rules.set(rule, [line]);
    }
    for (const [rule, lines] of this.#rules) {
      const kept = lines.filter(({ heldOut }) => heldOut === (share === "held-out"));
      if (lines.length >= FEWEST_TO_SPLIT && kept.length > 0) this.#rules.set(rule, kept);
    }
  }

  expand(rule: string, random: Random, frame: Frame = { parts: [], flags: new Set() }): Frame {
    const lines = this.#rules.get(rule);
    if (!lines) throw new UsageError(`The wordings have no rule <${rule}>.`);
    const { nodes, formula } = random.pick(lines);
    expandWording(nodes, frame, random, this);
    frame.formula = formula ?? frame.formula;
    return frame;
  }

  word(list: string, random: Random): string {
    return this.expand(`words.${list}`, random).parts.join("");
  }
}
