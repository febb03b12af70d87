import type { TableOutline } from "../../../../sandbox/data/query_types.ts";
import type { Brief } from "../../model.ts";
import { claimTableNames, tableNames } from "./columns.ts";
import { claimFormulas, claimNumbers } from "./figures.ts";
import { claimPaths, claimStems } from "./paths.ts";
import { Claims, type Piece } from "./pieces.ts";
import { findQuotes, type Quote } from "./quotes.ts";

export type { Meaning, Piece } from "./pieces.ts";

/** Outside quotes. A longer task could not fit the model's context, so it is not worth reading. */
const LONGEST_TASK = 20_000;
const MOST_OUTLINES = 8;
const SHORTEST_FILE_LIST = 9;

/**
 * Splits a task into words and the things that a call could take: names, numbers, quoted texts, and the columns and
 * cells of the tables that it names. It only recognises them; what to do with them is the model's choice.
 */
export async function readTask(
  { task, depth, inputs, folder }: Pick<Brief, "task" | "depth" | "inputs" | "folder">,
): Promise<Piece[] | undefined> {
  const quotes = findQuotes(task, depth === 0 ? "person" : "run").filter((quote) => !isWholeTask(quote, task, depth));
  if (quotes.reduce((rest, { start, end }) => rest - (end - start - 2), task.length) > LONGEST_TASK) return undefined;
  const claims = new Claims(task);
  await claimPaths(claims, quotes, folder);
  claimFormulas(claims, Object.keys(inputs));
  for (const { 0: name, index } of claims.rest.matchAll(/\p{L}\w*/gu)) {
    if (!Object.hasOwn(inputs, name)) continue;
    claims.hide(index, index + name.length, { kind: inputs[name].value.kind, text: name, inputs: [name] });
  }
  if (depth === 0 && namedFiles(claims).length === 0) await claimStems(claims, folder);
  const outlines = await outlinesOf(namedFiles(claims), folder);
  const lookUp = tableNames([...outlines.values()]);
  if (outlines.size > 0) claimTableNames(claims, lookUp);
  claimNumbers(claims);
  const pieces = [...claims.pieces, ...claims.freeWords()].map((piece): Piece => {
    const { meaning } = piece;
    if (meaning?.kind === "file" && outlines.has(meaning.text)) {
      return { ...piece, meaning: { ...meaning, kind: "table" } };
    }
    // A quoted text may be meant to the letter, so it keeps its own spelling.
    const kind = piece.quoted && meaning?.kind === "text" ? lookUp(meaning.text)?.kind : undefined;
    return kind ? { ...piece, meaning: { kind, text: meaning!.text } } : piece;
  });
  return joinFileLists(pieces.sort((a, b) => a.start - b.start), task);
}

function isWholeTask({ start, end }: Quote, task: string, depth: number): boolean {
  return depth === 0 && end - start === task.trim().length;
}

function namedFiles({ pieces }: Claims): string[] {
  return [
    ...new Set(pieces.flatMap(({ meaning }) => meaning?.kind === "file" && !meaning.inputs ? [meaning.text] : [])),
  ];
}

async function outlinesOf(paths: string[], folder: Brief["folder"]): Promise<Map<string, TableOutline>> {
  const outlines = await Promise.all(paths.slice(0, MOST_OUTLINES).map((path) => folder.outline(path)));
  return new Map(outlines.flatMap((outline, index) => outline ? [[paths[index], outline]] : []));
}

/** A long list of names becomes one slot, so that a context does not grow with it. */
function joinFileLists(pieces: Piece[], task: string): Piece[] {
  const runs: Piece[][] = [];
  for (const piece of pieces) {
    if (piece.words.length > 0 || !["file", "table", "new"].includes(piece.meaning!.kind)) continue;
    const run = runs.at(-1);
    if (run && /^\s*[,;+]?\s*(?:and |& )?$/i.test(task.slice(run.at(-1)!.end, piece.start))) run.push(piece);
    else runs.push([piece]);
  }
  for (const run of runs.filter(({ length }) => length >= SHORTEST_FILE_LIST)) {
    const [first, last] = [run[0], run.at(-1)!];
    const items = run.map(({ meaning }) => meaning!.text);
    const list: Piece = { ...first, end: last.end, meaning: { kind: "files", text: items.join(", "), items } };
    pieces.splice(pieces.indexOf(first), pieces.indexOf(last) - pieces.indexOf(first) + 1, list);
  }
  return pieces;
}
