import * as v from "valibot";
import { excerptOf } from "../../excerpt.ts";
import { FaultError } from "../../faults.ts";
import { defineTool, type Tool, valueArgument } from "../../tools/tool.ts";
import type { Reference } from "../../values.ts";

/** The most characters of one result that a hosted model is shown at once. */
export const PAGE_LENGTH = 4000;
const MOST_PAGES = 1000;

/** A call like any other, so that it counts as a step, and a figure read on a page has a source. */
export const PAGE: Tool = defineTool({
  name: "page",
  description: "Shows one page of a long result. To pass a result on, give its reference instead of reading it.",
  args: {
    result: valueArgument('The long result, as {"ref": "ID"}'),
    page: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MOST_PAGES))),
  },
  async run({ result, page = 1 }, { sandbox }) {
    const { text, whole } = await excerptOf(result.value, sandbox, page * PAGE_LENGTH + 1);
    let [start, end] = [0, pageEnd(text, 0)];
    for (let number = 1; number < page; number++) {
      if (end === text.length) throw new FaultError("InvalidArgumentsError", `The result ends on page ${number}`);
      [start, end] = [end, pageEnd(text, end)];
    }
    const next = whole && end === text.length ? "the last" : `page ${page + 1} follows`;
    return {
      value: { kind: "text", text: text.slice(start, end) },
      label: `page ${page} of ${result.label || "the text"} (${next})`,
      files: (result as Partial<Reference>).files,
    };
  },
});

/** After a line if it can be, or else after a word, so that no number is split. */
function pageEnd(text: string, start: number): number {
  if (text.length - start <= PAGE_LENGTH) return text.length;
  const most = text.slice(start, start + PAGE_LENGTH).replace(/[\uD800-\uDBFF]$/, "");
  const ends = [most.lastIndexOf("\n") + 1, most.lastIndexOf(" ") + 1];
  return start + (ends.find((end) => end > PAGE_LENGTH / 2) ?? most.length);
}
