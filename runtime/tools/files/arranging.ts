import { childOf, isPattern, nameOf } from "../../../sandbox/paths.ts";
import { defineTool, textArgument, type Tool, type ToolContext } from "../tool.ts";
import { matching, overwriteArgument, report, skippedWarnings, someNames } from "./shared.ts";

interface Selection {
  readonly paths: readonly string[];
  readonly byPattern: boolean;
  readonly description: string;
  readonly warnings: readonly string[];
}

const pathArgument = textArgument("A file, a folder, or a pattern such as *.log.", "path");

export const copy: Tool = transferTool("copy", "Copy files.");
export const move: Tool = transferTool("move", "Move or rename files.");

export const remove: Tool = defineTool({
  name: "delete",
  description: "Delete files.",
  changes: true,
  args: { path: pathArgument },
  async run({ path }, context) {
    const { paths, description, warnings } = await select(context, path);
    await context.change(paths.map((path) => ({ kind: "delete", path })));
    return { ...report(context, "delete", description), warnings };
  },
});

function transferTool(kind: "copy" | "move", description: string): Tool {
  return defineTool({
    name: kind,
    description,
    changes: true,
    args: {
      path: pathArgument,
      to: textArgument("The new name, or a folder (end it with /), which is made if need be.", "path"),
      overwrite: overwriteArgument,
    },
    async run({ path, to, overwrite = false }, context) {
      const { paths, byPattern, description, warnings } = await select(context, path);
      const intoFolder = byPattern || to.endsWith("/") || (await context.sandbox.kinds([to]))[0] === "folder";
      const folder = to.replace(/(?<=.)\/+$/, "");
      const target = (from: string): string => intoFolder ? childOf(folder, nameOf(from.replace(/\/+$/, ""))) : to;
      await context.change(paths.map((from) => ({ kind, from, to: target(from), overwrite })));
      return { ...report(context, kind, `${description} to ${intoFolder ? `${folder || "."}/` : to}`), warnings };
    },
  });
}

/** A name that exists is taken as written, even if it reads as a pattern. */
async function select(context: ToolContext, path: string): Promise<Selection> {
  const [kind] = await context.sandbox.kinds([path]);
  if (kind !== "missing" || !isPattern(path)) {
    return {
      paths: [path],
      byPattern: false,
      description: kind === "folder" ? `the folder ${path}` : path,
      warnings: [],
    };
  }
  const { paths, skipped } = await matching(context, path, { exact: true });
  return { paths, byPattern: true, description: someNames(paths), warnings: skippedWarnings(skipped) };
}
