import * as v from "valibot";
import { SandboxError } from "../../../sandbox/fault.ts";
import { isPattern } from "../../../sandbox/paths.ts";
import type { FileHandle, LineRange, Listing, ListOptions } from "../../../sandbox/types.ts";
import type { ToolContext, ToolResult } from "../tool.ts";

const NAMES_SHOWN = 5;
const TEXT_CHARACTERS = 1_000_000;

export const overwriteArgument = v.optional(
  v.pipe(
    v.boolean(),
    v.metadata({ description: "True to replace a file that exists. Only if the user asked for that." }),
  ),
);

/** Up to a few names, and how many more there are. */
export function someNames(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function skippedWarnings(skipped: readonly string[]): string[] {
  return skipped.length === 0 ? [] : [`Skipped as hidden, private or unreadable: ${someNames(skipped)}`];
}

/** The files of a name, folder or pattern. Only a folder may give none. */
export async function matching({ sandbox }: ToolContext, pattern: string, options?: ListOptions): Promise<Listing> {
  const listing = await sandbox.list(pattern, options);
  if (listing.paths.length > 0 || (await sandbox.kinds([pattern]))[0] === "folder") return listing;
  // Opening it fails with the nearest names.
  const fault = await sandbox.open(pattern).then(() => undefined, (error: unknown) => error);
  if (fault && !isPattern(pattern) && listing.skipped.length === 0) throw fault;
  const message = [`No file matches ${pattern}`, ...skippedWarnings(listing.skipped)].join(". ");
  throw new SandboxError("FileNotFoundError", message, fault instanceof SandboxError ? fault.candidates : undefined);
}

/** A file's text, or some of its lines: all of it or a fault, never a part. */
export async function wholeText(
  { sandbox }: ToolContext,
  file: FileHandle,
  label: string,
  range?: LineRange,
): Promise<string> {
  const { text, whole } = await sandbox.text(file, { ...range, limit: TEXT_CHARACTERS });
  if (whole) return text;
  throw new SandboxError("LimitExceededError", `Cannot read ${label}: the limit is ${TEXT_CHARACTERS} characters`);
}

const PAST = { save: "Saved", add: "Added", replace: "Replaced", copy: "Copied", move: "Moved", delete: "Deleted" };

/** A change's result: one true sentence. */
export function report({ sandbox }: ToolContext, verb: keyof typeof PAST, rest: string): ToolResult {
  return { value: { kind: "text", text: `${sandbox.dryRun ? `Would ${verb}` : PAST[verb]} ${rest}` }, label: "" };
}
