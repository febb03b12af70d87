import { blurred } from "../../../../sandbox/data/names.ts";
import type { TableOutline } from "../../../../sandbox/data/query_types.ts";
import type { Claims, Meaning } from "./pieces.ts";

const COLUMN_KINDS = { number: "amounts", date: "dates", text: "labels" } as const;
const LONGEST_NAME_IN_WORDS = 5;

/** Short names, such as a state's code, match only as they are spelled: "in" is not "IN". */
export function keyOf(name: string): string {
  if (name.length <= 2) return name;
  return name.normalize("NFD").toLowerCase().replace(/[^\p{L}\p{N}\uFFFD]/gu, "").replace(
    /(?<=..)(?:ies|y|e?s|e)$/,
    "",
  );
}

/** Looks up a text among the headers and cells of the tables that a task names. */
export function tableNames(outlines: readonly TableOutline[]): (text: string) => Meaning | undefined {
  const names = new Map<string, Meaning>();
  const columns = outlines.flatMap((outline) => outline.columns);
  const add = (spelling: string, meaning: Meaning): void => {
    names.set(keyOf(spelling.includes("\uFFFD") ? blurred(spelling) : spelling), meaning);
  };
  for (const text of columns.flatMap(({ values }) => values)) add(text, { kind: "cell", text });
  for (const spell of [(name: string) => name.replace(/\s*[([].*/, ""), (name: string) => name]) {
    for (const { name, holds } of columns) add(spell(name), { kind: COLUMN_KINDS[holds], text: name });
  }
  names.delete("");
  return (text) => names.get(keyOf(text)) ?? names.get(keyOf(blurred(text)));
}

export function claimTableNames(claims: Claims, lookUp: (text: string) => Meaning | undefined): void {
  const words = claims.freeWords().filter(({ start }) => /[\p{L}\p{N}]/u.test(claims.task[start]));
  for (let length = LONGEST_NAME_IN_WORDS; length > 0; length--) {
    for (let first = 0; first + length <= words.length; first++) {
      const [{ start }, { end }] = [words[first], words[first + length - 1]];
      const text = claims.task.slice(start, end);
      const meaning = /\p{L}/u.test(text) ? lookUp(text) : undefined;
      if (meaning) claims.mark(start, end, meaning);
    }
  }
}
