import { SandboxError } from "../fault.ts";
import { outlineLabels } from "./plain/outline.ts";
import { plainScan } from "./plain/plain_scan.ts";
import { type Row, ROW_LIMIT } from "./query/collector.ts";
import { Report } from "./query/report.ts";
import { runScan, type Scan } from "./query/scan.ts";
import type { Query, QueryAnswer, TableOutline } from "./query_types.ts";
import { findLayout } from "./table/layout.ts";
import { fileTable, memoryTable, sampleValues } from "./table/table.ts";
import { tableScan } from "./table/table_scan.ts";
import { type ByteSource, openText } from "./text.ts";

export { nearest } from "./names.ts";
export { type ByteSource, countLineEnds, decodeText, textSource } from "./text.ts";

const OUTLINE_VALUES = 1_000;

export async function runQuery(source: ByteSource, asked: Query): Promise<QueryAnswer> {
  const query = completed(asked);
  const report = new Report(source.path);
  const file = await openText(source);
  const layout = query.unit === "lines" || query.unit === "filled_lines" ? undefined : findLayout(file);
  return answer(layout ? tableScan(fileTable(file, layout), query, report) : plainScan(file, query, report), report);
}

/** The same, of a table in memory. `name` stands for it in faults and notes. */
export async function queryTable(
  table: { readonly name: string; readonly columns: Row; readonly rows: readonly Row[] },
  asked: Query,
): Promise<QueryAnswer> {
  const report = new Report(table.name);
  return await answer(tableScan(memoryTable(table.columns, table.rows), completed(asked), report), report);
}

export async function outlineTable(source: ByteSource): Promise<TableOutline | undefined> {
  try {
    const file = await openText(source);
    const layout = findLayout(file);
    if (!layout) return outlineLabels(file);
    const table = fileTable(file, layout);
    return {
      columns: table.columns.map((column) => {
        const holds = column.holds === "nothing" ? "text" : column.holds;
        const values = holds === "text" ? sampleValues(table, column).slice(0, OUTLINE_VALUES) : [];
        return { name: column.name, holds, values };
      }),
    };
  } catch (error) {
    if (error instanceof SandboxError) return undefined;
    throw error;
  }
}

function completed(query: Query): Query {
  const { top, bottom, by, stat, where = [] } = query;
  const size = top ?? bottom ?? 1;
  if (top !== undefined && bottom !== undefined) throw invalid("give top or bottom, not both");
  if (!Number.isInteger(size) || size < 1 || size > ROW_LIMIT) {
    throw invalid(`top and bottom take a whole number from 1 to ${ROW_LIMIT}, not ${size}`);
  }
  if (where.some(({ test, value }) => test === "contains" && value.trim() === "")) {
    throw invalid("contains needs a text");
  }
  return by !== undefined && !stat ? { ...query, stat: "sum" } : query;
}

function invalid(message: string): SandboxError {
  return new SandboxError("InvalidArgumentsError", message);
}

async function answer(scan: Scan, report: Report): Promise<QueryAnswer> {
  const { data, resolved, notes, moments } = await runScan(scan, report);
  const given = Object.entries(resolved).filter(([, value]) => value !== undefined && value.length !== 0);
  return { data, resolved: Object.fromEntries(given), notes, ...moments && { moments } };
}
