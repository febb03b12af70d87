import type { LocalContext } from "../../runtime/models/local/context.ts";
import { parametersOf } from "../../runtime/models/local/grammar.ts";
import { keyOf } from "../../runtime/models/local/reading/columns.ts";
import type { Piece } from "../../runtime/models/local/reading/mod.ts";
import { MARKS, PATTERNS } from "../../runtime/models/local/symbols.ts";
import type { Brief } from "../../runtime/models/model.ts";
import type { JsonSchema } from "../../runtime/tools/tool.ts";
import { Unusable } from "../tasks/request.ts";
import type { Call, PlannedArguments, Term } from "./plan.ts";

/** Writes a plan's calls as the symbols of one context: the inverse of the grammar. */
export class Speller {
  constructor(
    private readonly context: LocalContext,
    private readonly brief: Brief,
    /** The reference that each finished call of the task gave. */
    private readonly references: ReadonlyMap<Call, string>,
  ) {}

  step(calls: readonly Call[]): string[] {
    return calls.flatMap(({ tool, args }, index) => {
      const declared = this.brief.tools.find(({ name }) => name === tool);
      if (!declared) throw new Unusable(`the role ${this.brief.role.name} has no tool ${tool}`);
      return [tool, ...this.#object(declared.parameters, args), index < calls.length - 1 ? MARKS.and : MARKS.run];
    });
  }

  ending(results: readonly Term[]): string[] {
    return [MARKS.done, ...results.flatMap((term) => this.#term(term)), MARKS.end];
  }

  #object(object: JsonSchema, args: PlannedArguments): string[] {
    return parametersOf(object).flatMap(({ name, schema, positional, required }) => {
      const argument = args[name];
      const lead = positional ? [] : [name];
      if (typeof argument === "boolean") return required ? [...lead, String(argument)] : argument ? lead : [];
      if (argument === undefined) return [];
      if (!Array.isArray(argument)) return [...lead, ...this.#term(argument as Term)];
      if (schema.items!.type === "object") {
        return argument.flatMap((item) => [name, ...this.#object(schema.items!, item)]);
      }
      return argument.flatMap((item: Term) => this.#members(item)).flatMap((symbols) => [name, ...symbols]);
    });
  }

  #members(term: Term): string[][] {
    if (typeof term === "string" || !("files" in term)) return [this.#term(term)];
    const list = this.#slot(({ meaning }) => meaning!.items?.join() === term.files.join());
    return list ? [list] : term.files.map((named) => this.#term({ named }));
  }

  #term(term: Term): string[] {
    if (typeof term === "string") return [term];
    if ("named" in term) return this.#named(term.named) ?? (term.orWords ? this.#span(term.named) : lost(term.named));
    if ("constant" in term) {
      return this.#slot((piece) => this.#holds(piece, term.constant) && piece.words[0] !== "one") ?? [term.constant];
    }
    if ("verbatim" in term) return this.#verbatim(term.verbatim);
    if ("pattern" in term) {
      const whole = this.#slot(({ meaning }) => meaning!.text === PATTERNS[term.pattern](term.of));
      return whole ?? [term.pattern, ...this.#named(term.of) ?? this.#span(term.of)];
    }
    if ("within" in term) return [MARKS.within, ...this.#term(term.within), ...this.#term(term.set)];
    if ("joined" in term) {
      return term.joined.flatMap((
        item,
        index,
      ) => [...index < term.joined.length - 1 ? [MARKS.join] : [], ...this.#term(item)]);
    }
    if ("phrase" in term) return this.#phrase(term.phrase);
    if ("result" in term) {
      const symbol = this.#reference(this.references.get(term.result));
      return term.field ? [MARKS.field, symbol, term.field] : [symbol];
    }
    if ("files" in term) return lost("a list of files");
    if (term.given === "earlier") return [this.#reference(this.references.get(EARLIER))];
    const { pieces } = this.context;
    return (term.given === "task" ? pieces : pieces.slice(-1)).map((piece) => this.#symbol(piece));
  }

  /** Numbers that the task joins with symbols or lists are one slot, which stands for that part of the formula. */
  #phrase(terms: readonly Term[]): string[] {
    const rest = [...terms];
    for (const piece of this.context.pieces) {
      if (piece.meaning?.kind !== "formula" && piece.meaning?.kind !== "numbers") continue;
      const typed = piece.meaning.text.replace(/[\s$€£]|,(?=\d{3})/g, "").replace(/[x×]/g, "*").replaceAll("÷", "/");
      const texts = rest.map((term) => typeof term === "string" ? term : Object.values(term)[0]);
      for (let start = 0; start < rest.length; start++) {
        let [end, text] = [start, ""];
        while (end < rest.length && typeof texts[end] === "string" && text.length < typed.length) text += texts[end++];
        if (text !== typed) continue;
        rest.splice(start, end - start, this.#symbol(piece));
        break;
      }
    }
    return rest.flatMap((term) => this.#term(term));
  }

  /** Before a call has run, its result has no slot yet. */
  #reference(id?: string): string {
    for (const { symbol, text, result, inputs } of this.context.slots.bySymbol.values()) {
      if (text === id && (result || inputs)) return symbol;
    }
    return "";
  }

  #symbol({ meaning, words }: Piece): string {
    return meaning ? this.context.slots.of(meaning).symbol : words[0];
  }

  #slot(fits: (piece: Piece) => boolean): string[] | undefined {
    const piece = this.context.pieces.find((piece) => piece.meaning && fits(piece));
    return piece && [this.#symbol(piece)];
  }

  #holds({ meaning, start, end, quoted }: Piece, text: string): boolean {
    const typed = quoted ? this.brief.task.slice(start + 1, end - 1) : this.brief.task.slice(start, end);
    return meaning!.text === text || meaning!.text === `${text}/` ||
      !["number", "new"].includes(meaning!.kind) && keyOf(typed) === keyOf(text);
  }

  #named(text: string): string[] | undefined {
    return this.#slot(({ meaning }) => meaning!.text === text) ?? this.#slot((piece) => this.#holds(piece, text));
  }

  #verbatim(text: string): string[] {
    return this.#slot((piece) => piece.quoted === true && this.#holds(piece, text)) ?? this.#span(text);
  }

  #span(text: string): string[] {
    const { pieces } = this.context;
    for (const [first, { start }] of pieces.entries()) {
      const last = this.brief.task.startsWith(text, start)
        ? pieces.findIndex(({ end }) => end === start + text.length)
        : -1;
      if (last >= first) {
        return [
          MARKS.quote,
          ...pieces.slice(first, last + 1).map((piece) => this.#symbol(piece)),
          MARKS.quote,
        ];
      }
    }
    return lost(text);
  }
}

/** Stands for the call behind the session's last answer. */
export const EARLIER: Call = { tool: "", args: {} };

function lost(text: string): never {
  throw new Unusable(`the task has no slot for ${JSON.stringify(text)}`);
}
