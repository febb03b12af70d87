import type { Report, Result } from "../../eval/bench/result.ts";
import { UsageError } from "../../runtime/faults.ts";
import { safeLine } from "../safe_text.ts";
import { columns } from "./output.ts";

const HEADER = ["Work", "Bough", "Peer", "Peer's figure", "Ratio", "Target"];
const FIGURES = /(<!-- figures -->)[^]*(<!-- end of figures -->)/;

function figure(value: number | null, unit: string): string {
  return value === null
    ? ""
    : `${value.toLocaleString("en", { maximumSignificantDigits: 3 })}${/^[×%]/.test(unit) ? "" : " "}${unit}`;
}

function targetText({ target, unit, met }: Result): string {
  if (!target) return "";
  const bound = `${target.is} ${figure(target.bound, target.of === "ratio" ? "×" : unit)}`;
  return met === undefined ? bound : `${bound}, ${met ? "met" : "MISSED"}`;
}

function cells(result: Result): string[] {
  const { name, value, unit, peer, peer_value, ratio, skipped, wrong } = result;
  const own = wrong ? `${figure(value, unit)} WRONG`.trim() : figure(value, unit) || "skipped";
  const theirs = peer && skipped ? "skipped" : figure(peer_value, unit);
  return [name, own, peer ?? "", theirs, figure(ratio, "×"), targetText(result)].map((cell) => safeLine(cell, 100));
}

function remarks({ results }: Report): string[] {
  const lines = results.flatMap(({ name, wrong, skipped, note }) =>
    [wrong && `wrong: ${wrong}`, skipped && `skipped: ${skipped}`, note].flatMap((remark) =>
      remark ? safeLine(`${name}: ${remark}`, 600) : []
    )
  );
  return [...new Set(lines)];
}

function conditions({ machine, quick }: Report): string {
  return `${safeLine(machine, 200)}. A ratio above 1 means that Bough is faster.${
    quick ? " These are --quick sizes." : ""
  }`;
}

export function benchText(report: Report): string {
  const table = columns([HEADER.map((title) => title.toUpperCase()), ...report.results.map(cells)]);
  return [table, remarks(report).join("\n"), conditions(report)].filter(Boolean).join("\n\n");
}

/** A Markdown page, with the report in place of what stood between its two marks. */
export function withFigures(page: string, report: Report): string {
  if (!FIGURES.test(page)) {
    throw new UsageError("The page needs the marks <!-- figures --> and <!-- end of figures -->.");
  }
  const escaped = (text: string): string => text.replace(/[\\|<*_`[]/g, "\\$&");
  const rows = [HEADER, HEADER.map(() => "---"), ...report.results.map(cells)];
  const table = rows.map((row) => `| ${row.map(escaped).join(" | ")} |`).join("\n");
  const list = remarks(report).map((remark) => `- ${escaped(remark)}`).join("\n");
  const parts = [escaped(conditions(report)), table, list].filter(Boolean);
  return page.replace(FIGURES, (_, start, end) => [start, ...parts, end].join("\n\n"));
}
