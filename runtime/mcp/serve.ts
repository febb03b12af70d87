import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import manifest from "../../package.json" with { type: "json" };
import type { ChangedFile } from "../../sandbox/types.ts";
import type { Bough } from "../bough.ts";
import { runJson } from "../report/mod.ts";
import { textArgument } from "../tools/tool.ts";
import type { RunNode } from "../tree.ts";

/** Serves the session on standard input and output, until the client hangs up or `stop` settles. */
export async function serveOverStdio(bough: Bough, stop: Promise<void>): Promise<void> {
  const transport = new StdioServerTransport();
  const handle = serveStdio(() => mcpServer(bough), { transport });
  const hungUp = new Promise<void>((resolve) => {
    const onclose = transport.onclose;
    transport.onclose = (): void => {
      onclose?.();
      resolve();
    };
  });
  await Promise.race([hungUp, stop]);
  await handle.close();
}

export function mcpServer(bough: Bough): McpServer {
  const { readOnly, dryRun } = bough.sandbox;
  const server = new McpServer({ name: manifest.name, version: manifest.version });
  const roles = [...bough.roles].flatMap(([name, role]) => role instanceof Error ? [] : name);

  server.registerTool("run", {
    description: `Carries out a task on the files of ${bough.dir}: reading, searching, ` +
      `${readOnly ? "" : "writing, editing, moving, "}exact arithmetic, and totals from lists and tables. ` +
      "Ask in one or two plain sentences that name each file, column and number.",
    inputSchema: toStandardJsonSchema(v.object({
      task: textArgument("Such as: add up the amount column of sales.csv"),
      role: v.optional(v.pipe(v.picklist(roles), v.description("The role that gets the task; usually left out"))),
    })),
    annotations: { readOnlyHint: readOnly || dryRun },
  }, async ({ task: text, role }, { mcpReq: { signal } }) => {
    const task = bough.start(text, { role });
    if (signal.aborted) task.cancel();
    signal.addEventListener("abort", () => task.cancel());
    return runResult(await task.result, dryRun);
  });

  if (readOnly || dryRun) return server;
  server.registerTool("undo", {
    description: "Takes back what one run changed. It refuses if one of those files has changed since.",
    inputSchema: toStandardJsonSchema(v.object({ id: textArgument("The id that run gave") })),
  }, async ({ id }) => {
    // The folder's journal also holds the user's own sessions, which are not the client's to undo.
    const changed = bough.tree.runs.has(id) ? await bough.sandbox.undo(id) : [];
    if (changed.length === 0) throw new Error(`The run ${id} has nothing to undo.`);
    return { content: [{ type: "text", text: `Undone: ${changesText(changed)}` }], structuredContent: { changed } };
  });
  return server;
}

/** Without the calls: they would fill the client's context, and the saved session has them. */
function runResult(run: RunNode, dryRun: boolean): CallToolResult {
  const { id, status, answer, result, error, warnings, changed } = runJson(run);
  const lines = [
    answer,
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...changed.length > 0 ? [`${dryRun ? "A dry run, so not applied" : `Run ${id}`}: ${changesText(changed)}`] : [],
  ];
  return {
    content: [{ type: "text", text: lines.join("\n") }],
    structuredContent: { id, status, answer, result, error, warnings, changed, dry_run: dryRun },
    isError: status !== "done",
  };
}

function changesText(files: readonly ChangedFile[]): string {
  return files.map(({ effect, path }) => `${effect} ${JSON.stringify(path)}`).join(", ");
}
