import { FaultError } from "../../faults.ts";
import { BUILT_IN_TOOLS } from "../../roles/toolbox.ts";
import type { Brief, CallRequest, Context, Move, Outcome } from "../model.ts";
import { declineReason } from "./declining.ts";
import { Grammar, type Utterance } from "./grammar.ts";
import type { Piece } from "./reading/mod.ts";
import { type Slot, Slots } from "./slots.ts";
import { MARKS, TASK_WORDS } from "./symbols.ts";
import type { Writer } from "./writer.ts";

export interface Confidence {
  /** The least probability at which a move is carried out. */
  readonly move: number;
  /** The same for a move that puts a formula together, where the model errs most. */
  readonly formula: number;
  /** The same for a move that replaces, edits, moves or deletes a file. */
  readonly destructive: number;
}

export const NO_THRESHOLDS: Confidence = { move: 0, formula: 0, destructive: 0 };

export interface ContextOptions {
  readonly writer: Writer;
  readonly confidence: Confidence;
  /** Roles that the writer knows of, loaded or not. */
  readonly roles: readonly string[];
  /** Taught words for a subagent's task, beside the built-in ones. */
  readonly taskWords?: readonly string[];
  readonly firstSlot?: number;
}

const DESTRUCTIVE = ["delete", "move", "edit", "replace", "overwrite"];
const CHANGING_TOOLS = BUILT_IN_TOOLS.filter(({ changes }) => changes).map(({ name }) => name);
/** The words in which the agent asks for a change. */
const CHANGING_WORDS = [...DESTRUCTIVE, "append", "copy"];
const OPERATORS = [..."+-*/^", "mod"];
const LONGEST_MOVE = 200;

/** One run in the local model's text form. Training and running both go through it, so the two cannot drift. */
export class LocalContext implements Context {
  readonly slots: Slots;
  /** Whether any move so far has put a formula together. */
  hasFormula = false;
  readonly #grammar: Grammar;
  readonly #lines: string[][] = [];
  #calls: readonly CallRequest[] = [];

  constructor(
    private readonly brief: Brief,
    readonly pieces: readonly Piece[],
    private readonly options: ContextOptions,
  ) {
    const { task, inputs, subagents, earlier, role } = brief;
    // The model may still call a tool that --read-only took away, so that the user is told the real cause.
    const withheld = BUILT_IN_TOOLS.filter((tool) => role.tools.includes(tool.name) && !brief.tools.includes(tool));
    const tools = [...brief.tools, ...withheld];
    this.slots = new Slots(options.firstSlot ?? 0);
    this.#grammar = new Grammar({
      task,
      tools,
      inputs,
      pieces,
      slots: this.slots,
      roles: [...new Set([...subagents.map(({ name }) => name), ...options.roles])],
      taskWords: [...TASK_WORDS, ...options.taskWords ?? []],
      choose: (symbols) => this.#choose(symbols),
    });
    const last = earlier.at(-1)?.result;
    if (last) this.#read([MARKS.earlier, ...this.slots.showResult(last, { withFields: false })]);
    // The role comes last, so that every role reads a task in the same way.
    this.#read([...this.slots.showTask(pieces), MARKS.role, role.name]);
  }

  get tokens(): number {
    return this.options.writer.tokens;
  }

  get confidence(): number {
    return this.options.writer.confidence;
  }

  /** The task's slots that a plan must either use or leave. */
  get named(): Slot[] {
    const named = this.pieces.filter((piece) => piece.meaning && !isIncidental(piece));
    return [...new Set(named.map(({ meaning }) => this.slots.of(meaning!)))];
  }

  next(outcomes: readonly Outcome[]): Promise<Move> {
    this.observe(outcomes);
    return this.move();
  }

  observe(outcomes: readonly Outcome[]): void {
    const isRecord = (index: number): boolean => !["ask", "calc", "read"].includes(this.#calls[index].tool);
    const shown = outcomes.flatMap((outcome, index) =>
      this.slots.showOutcome(outcome, { withFields: isRecord(index) })
    );
    if (shown.length > 0) this.#read(shown);
  }

  async move(): Promise<Move> {
    this.#lines.push([]);
    const utterance = await this.#grammar.utterance();
    const reason = this.#objection(utterance);
    if (reason !== undefined) return { kind: "give_up", reason };
    if (utterance.kind === "calls") {
      this.#calls = utterance.calls;
      return utterance;
    }
    const { values } = utterance as Extract<Utterance, { kind: "done" }>;
    return { kind: "finish", value: values.length === 1 ? values[0] : values };
  }

  /** The guards: why this move is not carried out, if it is not. */
  #objection(utterance: Utterance): string | undefined {
    const { writer, confidence } = this.options;
    const { task, subagents } = this.brief;
    if (utterance.kind === "decline") return declineReason(utterance.reason, task);
    const says = (symbols: readonly string[]): boolean => this.#lines.at(-1)!.some((said) => symbols.includes(said));
    this.hasFormula ||= says(OPERATORS);
    const least = this.hasFormula ? confidence.formula : confidence.move;
    if (writer.confidence < Math.max(least, says(DESTRUCTIVE) ? confidence.destructive : 0)) {
      return declineReason("unsure", task);
    }
    if (utterance.kind === "calls") {
      const changes = utterance.calls.some(({ tool }) => CHANGING_TOOLS.includes(tool));
      if (changes && isLookUp(this.brief, this.pieces)) return declineReason("unsure", task);
      const endangered = says(DESTRUCTIVE) ? this.#leftButInASet() : undefined;
      if (endangered) return declineReason("spared", task, endangered.text);
      const roles = utterance.calls.flatMap(({ tool, args }) => tool === "ask" ? [args.role] : []);
      const absent = roles.find((role) => !subagents.some(({ name }) => name === role));
      return absent === undefined ? undefined : declineReason("absent", task, String(absent));
    }
    if (utterance.values.length === 0) return declineReason("unsure", task);
    const { used, left } = this.#grammar;
    const unused = this.named.find(({ symbol }) => !used.has(symbol) && !left.has(symbol));
    return unused && declineReason("unused", task, unused.text);
  }

  #leftButInASet(): Slot | undefined {
    const { left, sets } = this.#grammar;
    return this.named.find(({ symbol, kind, text }) =>
      left.has(symbol) && ["file", "table"].includes(kind) && sets.values().some((set) => mayCover(set, text))
    );
  }

  #read(symbols: string[]): void {
    this.#lines.push(symbols);
    this.options.writer.read(symbols);
  }

  async #choose(options: readonly string[]): Promise<string> {
    const line = this.#lines.at(-1)!;
    this.brief.signal.throwIfAborted();
    if (options.length === 0 || line.length >= LONGEST_MOVE) {
      throw new FaultError("DeclinedError", declineReason("unsure", this.brief.task));
    }
    let [symbol] = options;
    if (options.length === 1) this.options.writer.read(options);
    else symbol = await this.options.writer.choose(options);
    this.brief.onText(`${line.length > 0 ? " " : ""}${this.slots.bySymbol.get(symbol)?.text ?? symbol}`);
    line.push(symbol);
    return symbol;
  }

  transcript(): string {
    const key = Array.from(
      this.slots.bySymbol.values(),
      ({ symbol, text, result }) => `${symbol} = ${result ? `${text}, ${result.label || "what was done"}` : text}`,
    );
    return [...this.#lines.map((line) => line.join(" ")), "", ...key, `confidence ${this.confidence.toFixed(3)}`].join(
      "\n",
    );
  }

  close(): void {
    this.options.writer.close();
  }
}

/** It errs towards yes: the path only has to hold each fixed part of the pattern or folder. */
function mayCover(set: string, path: string): boolean {
  return set.toLowerCase().split(/[*?/]|^\.(?!\w)|\[.*?\]|\{.*?\}/).every((part) => path.toLowerCase().includes(part));
}

/** The agent's own words for reading. From a person, `"tips" in a.csv` might ask for a note to be saved. */
function isLookUp({ depth, role }: Brief, pieces: readonly Piece[]): boolean {
  const words = pieces.flatMap(({ meaning, words }) => meaning ? [] : words);
  return depth > 0 && role.name === "files" &&
    words.every((word) => TASK_WORDS.includes(word) && !CHANGING_WORDS.includes(word));
}

/** "One" is so often a pronoun, and a column of names or dates only says what the rows are. */
function isIncidental({ meaning, words }: Piece): boolean {
  return meaning!.kind === "number" ? words.length > 0 : meaning!.kind === "labels" || meaning!.kind === "dates";
}
