import type { Command } from "./options.ts";
import { columns } from "./plain/output.ts";

/** A command's help. The program's own help also lists the `commands`, as names and summaries. */
export function helpText({ usage, options, examples }: Command, commands: readonly string[][] = []): string {
  const flags = Object.entries(options).map(([name, { value = "", help }]) => [`--${name} ${value}`, help]);
  return [
    `Usage: bough ${usage}`,
    ...commands.length > 0 ? [`Commands (each has its own --help):\n${columns(commands, "  ")}`] : [],
    `Flags:\n${columns([...flags, ["--help", "Show this help"], ["--version", "Show Bough's version"]], "  ")}`,
    `Examples:\n${examples.map((example) => `  ${example}`).join("\n")}`,
  ].join("\n\n");
}
