import { showValue } from "../report/show_value.ts";
import type { Argument, Arguments, Pointer } from "../values.ts";
import type { Brief, Context, Model, Move, Outcome } from "./model.ts";

type Moves =
  | Generator<Move, Move | void, readonly Outcome[]>
  | AsyncGenerator<Move, Move | void, readonly Outcome[]>;

/**
 * What a role does in each of its runs: a generator, to which `yield` gives the outcomes of the calls, or a list of
 * moves, in which a function is given the outcomes of the move before.
 */
export type Script = ((brief: Brief) => Moves) | readonly (Move | ((outcomes: readonly Outcome[]) => Move))[];

const CHARACTERS_PER_TOKEN = 4;
const RESULT_LIMIT = 200;

/** A model that follows a script for each role. */
export function scriptedModel(scripts: Readonly<Record<string, Script>>): Model {
  return {
    name: "scripted",
    open(brief: Brief): Context {
      const script = scripts[brief.role.name];
      if (!script) throw new Error(`There is no script for the role ${brief.role.name}`);
      return scriptedContext(typeof script === "function" ? script(brief) : inOrder(script), brief.task);
    },
  };
}

export function call(tool: string, args: Arguments = {}): Move {
  return { kind: "calls", calls: [{ tool, args }] };
}

export function finish(value: Argument): Move {
  return { kind: "finish", value };
}

export function say(text: string): Move {
  return { kind: "finish", text };
}

export function giveUp(reason: string): Move {
  return { kind: "give_up", reason };
}

/** Points to a call's result. Throws if the call failed. */
export function pointTo(outcome: Outcome, field?: string): Pointer {
  if ("fault" in outcome) throw new Error(`The script needs a result, but got: ${outcome.fault.message}`);
  return { ref: outcome.result.id, ...field !== undefined && { field } };
}

function* inOrder(moves: Extract<Script, readonly unknown[]>): Generator<Move, void, readonly Outcome[]> {
  let outcomes: readonly Outcome[] = [];
  for (const move of moves) outcomes = yield typeof move === "function" ? move(outcomes) : move;
}

function scriptedContext(moves: Moves, task: string): Context {
  let transcript = task;
  return {
    async next(outcomes: readonly Outcome[]): Promise<Move> {
      for (const outcome of outcomes) {
        transcript += "fault" in outcome
          ? `\n! ${outcome.fault.error_type}`
          : `\n= ${showValue(outcome.result.value, RESULT_LIMIT)}`;
      }
      const { value: move } = await moves.next(outcomes);
      if (!move) throw new Error("The script ended before it finished or gave up");
      transcript += `\n${JSON.stringify(move.kind === "calls" ? move.calls : move)}`;
      return move;
    },
    get tokens(): number {
      return Math.ceil(transcript.length / CHARACTERS_PER_TOKEN);
    },
    transcript: () => transcript,
    close(): void {},
  };
}
