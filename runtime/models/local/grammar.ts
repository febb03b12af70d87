import type { JsonSchema, Tool } from "../../tools/tool.ts";
import type { Argument, Pointer } from "../../values.ts";
import type { CallRequest } from "../model.ts";
import type { Piece } from "./reading/mod.ts";
import type { Slot, Slots } from "./slots.ts";
import {
  FORMULA_WORDS,
  FUNCTIONS,
  MARKS,
  NUMBER_CONSTANTS,
  type PatternMark,
  PATTERNS,
  type Reason,
  REASONS,
  TEXT_CONSTANTS,
} from "./symbols.ts";

export interface Scope {
  readonly task: string;
  readonly pieces: readonly Piece[];
  readonly slots: Slots;
  readonly tools: readonly Tool[];
  readonly roles: readonly string[];
  readonly inputs: Readonly<Record<string, { readonly id: string }>>;
  readonly taskWords: readonly string[];
  choose(options: readonly string[]): string | Promise<string>;
}

export type Utterance =
  | { readonly kind: "calls"; readonly calls: CallRequest[] }
  | { readonly kind: "done"; readonly values: Pointer[] }
  | { readonly kind: "decline"; readonly reason: Reason };

export interface Parameter {
  readonly name: string;
  readonly schema: JsonSchema;
  readonly required: boolean;
  /** The required parameters at the head of a tool are written without their names. */
  readonly positional: boolean;
}

const CALL_ENDS = [MARKS.and, MARKS.run];
const PATTERN_MARKS = Object.keys(PATTERNS);
const SET_MARKS = [...PATTERN_MARKS, MARKS.all, MARKS.within];
const parametersBySchema = new WeakMap<JsonSchema, Parameter[]>();

/** `inputs` is never written: it follows from the results that the other arguments name. */
export function parametersOf(object: JsonSchema): Parameter[] {
  if (!parametersBySchema.has(object)) {
    const entries = Object.entries(object.properties ?? {}).filter(([, { format }]) => format !== "inputs");
    let positional = true;
    parametersBySchema.set(
      object,
      entries.map(([name, schema]) => {
        const required = object.required?.includes(name) ?? false;
        positional &&= required && !schema.items;
        return { name, schema, required, positional };
      }),
    );
  }
  return parametersBySchema.get(object)!;
}

/**
 * The text form of a run's moves, derived from its tools' schemas. It offers the writer only what may come next, and
 * builds the call as it goes, so a call is always well-formed and holds nothing but what the task or a result gave.
 */
export class Grammar {
  readonly used = new Set<string>();
  /** Slots that the writer said, before its first call, play no part in the task. */
  readonly left = new Set<string>();
  /** The patterns and folders that calls have named. */
  readonly sets = new Set<string>();
  /** A symbol that ended one part of a call, and belongs to the next. */
  #ahead?: string;
  #inputs: Record<string, Pointer> = {};
  #started = false;

  constructor(private readonly scope: Scope) {}

  async utterance(): Promise<Utterance> {
    const tools = this.scope.tools.map(({ name }) => name);
    const canLeave = (): string[] => !this.#started && this.#slots().length > 0 ? [MARKS.leave] : [];
    const canFinish = this.#started ? [MARKS.done] : [];
    let first: string;
    while ((first = await this.#pick([...tools, ...canFinish, MARKS.decline, ...canLeave()])) === MARKS.leave) {
      this.left.add(await this.#pick(this.#slots()));
    }
    this.#started = true;
    if (first === MARKS.decline) return { kind: "decline", reason: await this.#pick(REASONS) as Reason };
    if (first === MARKS.done) return { kind: "done", values: await this.#results() };
    const calls = [await this.#call(first)];
    while (await this.#pick(CALL_ENDS) === MARKS.and) calls.push(await this.#call(await this.#pick(tools)));
    return { kind: "calls", calls };
  }

  #pick(options: readonly string[]): string | Promise<string> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    return ahead ?? this.scope.choose(options);
  }

  #slots(fits: (slot: Slot) => boolean = () => true): string[] {
    const symbols: string[] = [];
    for (const slot of this.scope.slots.bySymbol.values()) {
      if (!this.left.has(slot.symbol) && fits(slot)) symbols.push(slot.symbol);
    }
    return symbols;
  }

  #records(): string[] {
    return this.#slots(({ fields }) => Boolean(fields?.length));
  }

  #fieldMark(): string[] {
    return this.#records().length > 0 ? [MARKS.field] : [];
  }

  #use(symbol: string): Slot | undefined {
    const slot = this.scope.slots.bySymbol.get(symbol);
    if (slot) this.used.add(symbol);
    if (slot?.kind === "pattern" || slot?.kind === "folder") this.sets.add(slot.text);
    return slot;
  }

  async #results(): Promise<Pointer[]> {
    const options = [...this.#slots(({ result }) => result !== undefined), ...this.#fieldMark()];
    const values: Pointer[] = [];
    for (let symbol; (symbol = await this.#pick([...options, MARKS.end])) !== MARKS.end;) {
      values.push(await this.#term(symbol) as Pointer);
    }
    return values;
  }

  async #call(name: string): Promise<CallRequest> {
    const { parameters } = this.scope.tools.find((tool) => tool.name === name)!;
    this.#inputs = {};
    const args = await this.#object(parameters, CALL_ENDS);
    const inputs = Object.entries(parameters.properties ?? {}).find(([, { format }]) => format === "inputs");
    if (inputs && Object.keys(this.#inputs).length > 0) args[inputs[0]] = this.#inputs;
    return { tool: name, args };
  }

  async #object(object: JsonSchema, ends: readonly string[]): Promise<Record<string, Argument>> {
    const parameters = parametersOf(object);
    const args: Record<string, Argument> = {};
    const nextAfter = (last: number): string[] => {
      const rest = parameters.slice(last + 1);
      const due = rest.findIndex(({ required }) => required);
      const names = (due < 0 ? rest : rest.slice(0, due + 1)).map(({ name }) => name);
      return [...parameters[last]?.schema.items ? [parameters[last].name] : [], ...names, ...due < 0 ? ends : []];
    };
    for (let at = -1;;) {
      if (parameters[at + 1]?.positional) at++;
      else {
        const symbol = await this.#pick(nextAfter(at));
        at = parameters.findIndex(({ name }, index) => name === symbol && index >= at);
        if (at < 0) {
          this.#ahead = symbol;
          return args;
        }
      }
      const { name, schema, required } = parameters[at];
      const after = nextAfter(at);
      if (schema.type === "boolean" && !required) args[name] = true;
      else if (name === "content" && schema.format === "value") args[name] = await this.#content();
      else if (!schema.items) args[name] = await this.#argument(schema, after, parameters[at + 1]?.positional);
      else args[name] = [...args[name] as Argument[] ?? [], await this.#argument(schema.items, after)].flat();
    }
  }

  async #argument(schema: JsonSchema, after: readonly string[], beforePositional = false): Promise<Argument> {
    const { format, type } = schema;
    if (schema.enum) {
      const choice = await this.#pick(schema.enum.map(String));
      return schema.enum.find((option) => String(option) === choice) as Argument;
    }
    if (type === "boolean") return await this.#pick(["true", "false"]) === "true";
    if (type === "object") return this.#object(schema, after);
    if (format === "role") return this.#pick(this.scope.roles);
    if (format === "expression" || format === "task") return this.#phrase(format, beforePositional ? [] : after);
    if (type === "number" || type === "integer") {
      const numbers = this.#slots(({ kind }) => kind === "number");
      const term = await this.#term(await this.#pick([...numbers, ...this.#fieldMark(), ...NUMBER_CONSTANTS]));
      return typeof term === "string" ? Number(term) : term;
    }
    return this.#term(await this.#pick(this.#textOptions(format)));
  }

  /** "Add a.txt to b.txt" means what a.txt holds, so its name is saved only if the task quotes it. */
  async #content(): Promise<Argument> {
    const { pieces, slots } = this.scope;
    const names = pieces.flatMap(({ meaning, words, quoted }) =>
      !quoted && words.length === 0 && !meaning!.inputs && ["file", "table"].includes(meaning!.kind)
        ? slots.of(meaning!).symbol
        : []
    );
    return this.#term(await this.#pick(this.#textOptions("value").filter((symbol) => !names.includes(symbol))));
  }

  #textOptions(format?: string): string[] {
    const extras = format === "path" ? SET_MARKS : format === "value" ? [MARKS.join] : TEXT_CONSTANTS;
    return [...this.#slots(), ...this.#fieldMark(), MARKS.quote, ...extras];
  }

  async #term(symbol: string): Promise<Argument> {
    const slot = this.#use(symbol);
    if (slot?.result) return { ref: slot.result.id };
    if (slot?.inputs && slot.kind !== "formula") return { ref: this.scope.inputs[slot.text].id };
    if (slot) return slot.items ?? slot.text;
    if (symbol === MARKS.quote) return this.#span();
    if (symbol === MARKS.all) return this.#set("*");
    if (symbol === MARKS.field) {
      const record = this.#use(await this.#pick(this.#records()))!;
      return { ref: record.result!.id, field: await this.#pick(record.fields!) };
    }
    if (symbol === MARKS.join) {
      const first = await this.#term(await this.#pick(this.#textOptions()));
      return [first, await this.#term(await this.#pick(this.#textOptions("value")))].flat();
    }
    if (symbol === MARKS.within) {
      const folder = PATTERNS["<into>"](await this.#taskText([MARKS.quote]));
      return folder + await this.#taskText(PATTERN_MARKS);
    }
    if (!Object.hasOwn(PATTERNS, symbol)) return symbol;
    return this.#set(PATTERNS[symbol as PatternMark](await this.#taskText([MARKS.quote])));
  }

  #set(pattern: string): string {
    this.sets.add(pattern);
    return pattern;
  }

  /** One text of the task: a slot, or what one of `marks` makes. */
  async #taskText(marks: readonly string[]): Promise<string> {
    const texts = this.#slots(({ result, inputs, items }) => !result && !inputs?.length && !items);
    return await this.#term(await this.#pick([...texts, ...marks])) as string;
  }

  /** Words of the task, one after another. The text is cut from the task itself, so it keeps its case and spacing. */
  async #span(): Promise<string> {
    const { pieces, slots, task } = this.scope;
    const symbols = pieces.map(({ meaning, words }) => meaning ? slots.of(meaning).symbol : words[0]);
    let starts = symbols.map((_, index) => index);
    for (let length = 0;; length++) {
      const next = new Set(starts.flatMap((start) => symbols[start + length] ?? []));
      const symbol = await this.#pick(length > 0 ? [...next, MARKS.quote] : [...next]);
      if (symbol === MARKS.quote) return task.slice(pieces[starts[0]].start, pieces[starts[0] + length - 1].end);
      this.#use(symbol);
      starts = starts.filter((start) => symbols[start + length] === symbol);
    }
  }

  /** A formula or a subagent's task: known words, and slots written out. */
  async #phrase(format: "expression" | "task", after: readonly string[]): Promise<string> {
    const ends = after.length > 0 ? after : [MARKS.end];
    const extras = format === "task" ? [...this.scope.taskWords, MARKS.quote, ...SET_MARKS] : [];
    const options = [...this.#slots(), ...FORMULA_WORDS, ...extras];
    const parts: { text: string; isFormula: boolean }[] = [];
    for (;;) {
      const symbol = await this.#pick(parts.length > 0 ? [...options, ...ends] : options);
      if (ends.includes(symbol)) {
        if (after.length > 0) this.#ahead = symbol;
        return joinPhrase(parts);
      }
      const slot = this.scope.slots.bySymbol.get(symbol);
      const isTerm = slot !== undefined || /^<.+>$/.test(symbol);
      const text = slot ? this.#spellOut(slot) : isTerm ? quoted(await this.#term(symbol) as string) : symbol;
      parts.push({ text, isFormula: slot?.kind === "formula" });
    }
  }

  #spellOut(slot: Slot): string {
    this.#use(slot.symbol);
    if (slot.result) this.#inputs[slot.text] = { ref: slot.result.id };
    for (const name of slot.inputs ?? []) this.#inputs[name] = { ref: this.scope.inputs[name].id };
    if (slot.result || slot.inputs || ["number", "numbers", "formula", "date"].includes(slot.kind)) return slot.text;
    return slot.items?.map(quoted).join(", ") ?? quoted(slot.text);
  }
}

function quoted(text: string): string {
  return /^[\w/-]+\.[a-z]{2,4}$/i.test(text) ? text : JSON.stringify(text);
}

function joinPhrase(parts: readonly { text: string; isFormula: boolean }[]): string {
  const isOperator = (index: number): boolean => /^(?:[-+*/^%]|mod)$/.test(parts[index]?.text ?? "");
  return parts.map(({ text, isFormula }, index) => {
    const before = parts[index - 1]?.text;
    const bracketed = isFormula && (isOperator(index - 1) || isOperator(index + 1)) ||
      /^-\d/.test(text) && parts[index + 1]?.text === "^";
    const tight = index === 0 || before === "(" || /^[),%]$/.test(text) || text === "(" && FUNCTIONS.includes(before);
    return (tight ? "" : " ") + (bracketed ? `(${text})` : text);
  }).join("");
}
