import type { Figure } from "../../events.ts";
import { FaultError } from "../../faults.ts";
import type { Move } from "../../models/model.ts";
import { attemptName } from "../../report/call_text.ts";
import { listed } from "../../report/phrases.ts";
import { earlierAttempts } from "../../tree.ts";
import { type Argument, type Described, isPointer, type Reference } from "../../values.ts";
import { describe, fieldListLabel, type Intake, newIntake } from "../arguments.ts";
import { unfoundedClaims } from "../honesty/claims.ts";
import { figuresIn, type Mention } from "../honesty/mentions.ts";
import { originsOf, unsupportedFigures } from "../honesty/taint.ts";
import type { Run } from "../state.ts";
import { CONTENT_LIMIT, wordValue } from "./wording.ts";

export interface Answer {
  readonly answer: string;
  readonly result: Reference;
  readonly figures: readonly Figure[];
  readonly warnings: readonly string[];
}

/** A value that the model finished with, and what it was made of. */
interface Part {
  readonly described: Described;
  readonly intake: Intake;
}

/** Their work is the ordinary way to an answer, so it goes without saying. */
const UNCREDITED_ROLES = ["files", "math"];
const MOST_NAMED = 5;
const MOST_FIGURES = 200;

/** Turns a model's finish into the run's answer and result. Without a text, the program words the answer. */
export async function composeAnswer(run: Run, move: Extract<Move, { kind: "finish" }>): Promise<Answer> {
  const text = move.text?.trim();
  const hasValue = move.value !== undefined && move.value !== null;
  if (!text && !hasValue) throw new FaultError("IncompleteReplyError", "The model finished without an answer");
  const parts = hasValue ? partsOf(run, move.value!) : [textPart(text!)];
  const result = resultOf(run, parts);

  const { answer, figures } = text
    ? { answer: text, figures: figuresIn(text).map((figure) => traced(run, figure)) }
    : await wordAnswer(run, parts);
  const distinct = [...new Map(figures.map((figure) => [figure.text, figure])).values()];
  const flagged = distinct.filter(({ source }) => source === "unsupported").map(({ text }) => text);
  const unsupported = [...new Set([...flagged, ...result.unsupported])];
  return {
    answer,
    result,
    figures: distinct.filter(({ source }, index) => index < MOST_FIGURES || source === "unsupported"),
    warnings: [
      ...unsupported.length > 0 ? [`The answer rests on ${unsupportedFigures(unsupported)}`] : [],
      ...text ? unfoundedClaims(text, [run.node, ...run.parent ? [] : run.task.earlier]) : [],
    ],
  };
}

function textPart(text: string): Part {
  const described: Described = /^-?\d+(?:\.\d+)?$/.test(text)
    ? { value: { kind: "number", digits: text }, label: "the answer" }
    : { value: { kind: "text", text }, label: "" };
  return { described, intake: { ...newIntake(), literals: [{ text }] } };
}

/** Pointers to whole results are told one by one; any other array is one list. */
function partsOf(run: Run, value: Argument): Part[] {
  const isSeveral = Array.isArray(value) && value.length > 0 && value.every(isPointer) && !fieldListLabel(run, value);
  return (isSeveral ? value as Argument[] : [value]).map((argument) => {
    const intake = newIntake();
    const described = describe(run, argument, intake);
    if (intake.references.length > 0) return { described, intake };
    return { described: { ...described, label: described.value.kind === "text" ? "" : "the answer" }, intake };
  });
}

/** A result without a label only says that something was done, so a labelled one is handed back in its place. */
function resultOf(run: Run, parts: readonly Part[]): Reference {
  const labelled = parts.filter(({ described }) => described.label !== "");
  const chosen = labelled.length > 0 ? labelled : parts.slice(-1);
  const values = chosen.map(({ described }) => described);
  if (values.length === 1 && "id" in values[0]) return values[0] as Reference;
  const { value, label }: Described = values.length === 1 ? values[0] : {
    value: { kind: "list", items: values.map(({ value }) => ({ value })) },
    label: listed(values.map(({ label }) => label), MOST_NAMED),
  };
  const intake = {
    references: chosen.flatMap(({ intake }) => intake.references),
    literals: chosen.flatMap(({ intake }) => intake.literals),
    paths: [],
  };
  return { id: run.task.session.newReferenceId(), value, label, ...originsOf(run, intake) };
}

async function wordAnswer(run: Run, parts: readonly Part[]): Promise<Pick<Answer, "answer" | "figures">> {
  const texts: string[] = [];
  for (const { described } of parts) texts.push(wordValue(run.parent ? described : await withContent(run, described)));
  return {
    answer: [...texts, ...credits(run, parts)].join("\n"),
    figures: parts.flatMap((part, index) => figuresIn(texts[index]).map((figure) => tracedInPart(run, figure, part))),
  };
}

/** A reference holds only a file's first lines, and a person who asked for the file wants more. */
async function withContent(run: Run, described: Described): Promise<Described> {
  const { value, label } = described;
  if (value.kind !== "file" || value.whole) return described;
  // If the run has moved or changed the file since, its start as it was read is all there is to show.
  const excerpt = await run.task.session.sandbox.text(value.file, { limit: CONTENT_LIMIT }).catch(() => undefined);
  return excerpt ? { label, value: { ...value, start: excerpt.text, whole: excerpt.whole } } : described;
}

function traced(run: Run, figure: Mention): Figure {
  return { text: figure.text, source: run.provenance.sourceOf(figure) };
}

/** The program wrote this text from results, so if they are sound, so is each figure in it, a label's or a count too. */
function tracedInPart(run: Run, figure: Mention, { intake: { references, literals } }: Part): Figure {
  const isSound = literals.length === 0 && references.every(({ unsupported }) => unsupported.length === 0);
  if (!isSound || references.length === 0) return traced(run, figure);
  const found = references.length > 1 ? traced(run, figure) : undefined;
  return found && found.source !== "unsupported" ? found : { text: figure.text, source: { call: references[0].id } };
}

/** Which subagent gave the value, and which failed before it. */
function credits({ node }: Run, parts: readonly Part[]): string[] {
  const tried = [...earlierAttempts(node), ...node.calls.flatMap(({ runs }) => runs)];
  const failed = tried.filter(({ error }) => error);
  const asks = parts.flatMap(({ intake }) => intake.references).flatMap(({ id }) => node.tree.calls.get(id) ?? []);
  const producers = asks.flatMap(({ runs }) => runs).filter(({ result }) => result).map(({ role }) => role);
  const credited = [...new Set(producers)].filter((role) => failed.length > 0 || !UNCREDITED_ROLES.includes(role));
  const failures = listed(
    [...new Set(failed.map((run) => `${attemptName(run, node)} failed with ${run.error!.error_type}`))],
    MOST_NAMED,
  );
  if (credited.length === 0) return failures ? [`Before that, ${failures}.`] : [];
  return [`This came from ${listed(credited)}${failures && `, after ${failures}`}.`];
}
