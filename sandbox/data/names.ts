import { distance } from "fastest-levenshtein";

export const MOST_SUGGESTIONS = 5;
const COMPARED_LENGTH = 200;

/** A text as it is compared: without letter case, outer spaces or differences of Unicode form. */
export function fold(text: string): string {
  const lower = text.trim().toLowerCase();
  return /[^!-~ ]| {2}/.test(lower) ? narrowed(lower).normalize("NFC").replace(/\s+/g, " ") : lower;
}

/** East Asian keyboards type `１２`; unlike NFKC, this leaves `5²` alone. */
export function narrowed(text: string): string {
  return text.replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0));
}

/** A cell as it is matched and grouped: also without a closing full stop, so that `Ltd.` is `Ltd`. */
export function valueKey(cell: string): string {
  const folded = fold(cell);
  return folded.endsWith(".") ? folded.slice(0, -1) : folded;
}

/** A text as it would look if its letters outside ASCII had not decoded, as those of a Windows-1252 file do not. */
export function blurred(text: string): string {
  return text.normalize().replace(/\P{ASCII}+/gu, "\uFFFD");
}

/** A column's name as it is compared: also without spaces, underscores, hyphens or a plural ending. */
export function nameKey(name: string): string {
  return fold(name).replace(/[\s_-]+/g, "").replace(/(?<=..)ies$/, "y").replace(/(?<=.[^s])s$/, "")
    .replace(/(?<=ss|x|ch|sh)e$/, "");
}

export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Up to five options that `word` could be a slip for, the closest first. */
export function nearest(word: string, options: readonly string[]): string[] {
  const wanted = fold(word).slice(0, COMPARED_LENGTH);
  const near: { option: string; edits: number }[] = [];
  for (const option of new Set(options)) {
    const folded = fold(option).slice(-COMPARED_LENGTH);
    const edits = distance(wanted, folded);
    const [shorter, longer] = wanted.length < folded.length ? [wanted, folded] : [folded, wanted];
    if (edits <= longer.length / 2 || (shorter.length > 2 && longer.includes(shorter))) near.push({ option, edits });
  }
  return near.sort((a, b) => a.edits - b.edits).slice(0, MOST_SUGGESTIONS).map(({ option }) => option);
}

/** "a, b and c" */
export function listed(items: readonly string[], conjunction = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** A piece of a file, short enough for a message. */
export function quoted(text: string): string {
  const trimmed = text.trim();
  return JSON.stringify(trimmed.length > 60 ? `${trimmed.slice(0, 59)}…` : trimmed);
}
