import { wordsOf } from "../names.ts";
import { isTotalLabel } from "../query/totals.ts";
import type { TableOutline } from "../query_types.ts";
import type { TextFile } from "../text.ts";
import { readLine } from "./line.ts";
import { styleOf } from "./style.ts";

const LONGEST_LABEL_IN_WORDS = 4;

/** A list such as `rent 950`, as a table whose one column is its labels. Undefined for bare numbers, prose and logs. */
export function outlineLabels(file: TextFile): TableOutline | undefined {
  const { sample, titles, commasSeparate } = styleOf(file);
  const isFilled = (text: string): boolean => /[\p{L}\d]/u.test(text);
  const lines = sample.filter(isFilled)
    .map((text) => readLine(text, commasSeparate));
  const labels = lines.slice(titles.filter(isFilled).length).filter(({ label, numbers }) =>
    numbers.length === 1 && label !== "" && wordsOf(label).length <= LONGEST_LABEL_IN_WORDS
  ).map(({ label }) => label);
  // A task's "total" asks for a sum, not for the line that is so labelled.
  const values = [...new Set(labels)].filter((label) => !isTotalLabel(label));
  if (values.length < 2 || labels.length <= lines.length / 2) return undefined;
  return { columns: [{ name: "label", holds: "text", values }] };
}
