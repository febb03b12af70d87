import { openBough } from "../../runtime/bough.ts";
import { UsageError } from "../../runtime/faults.ts";
import { giveUp } from "../grants.ts";
import { type Args, boughOptions, type Options, SESSION_OPTIONS } from "../options.ts";
import { parseFiles, readTask } from "../plain/input.ts";
import { onStopSignal } from "../signals.ts";

export const usage = `run TASK [flags]

Runs one task in a folder, and prints the run tree and the answer. A TASK of - is read from standard input.
Exit status: 0 done, 1 failed, 2 wrong usage or configuration, 130 cancelled.`;

export const examples = [
  'bough run "add up the numbers in week1.txt and week2.txt"',
  `bough run "add up a.txt" --files '{"a.txt": "1 2 3"}' --json`,
  'echo "what is 37 * 24?" | bough run - --value',
];

export const options = {
  json: { help: "Print the run as one JSON object" },
  events: { help: "Print each event as a line of JSON, as it happens" },
  value: { help: "Print the bare result" },
  files: { value: "JSON", help: "Names and texts of files to make first, in a scratch folder unless --dir is given" },
  ...SESSION_OPTIONS,
} as const satisfies Options;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  const [format = "tree", another] = (["json", "events", "value"] as const).filter((name) => flags[name]);
  if (another) throw new UsageError(`Give --${format} or --${another}, not both.`);
  const files = flags.files === undefined ? undefined : parseFiles(flags.files);
  const text = await readTask(words);

  const stop = Promise.withResolvers<"stopped">();
  using _signals = onStopSignal(() => stop.resolve("stopped"));
  await using bough = await openBough({ ...boughOptions(flags), ...files && { dir: flags.dir } });
  const { printTask } = await import("../plain/formats.ts");
  const stopped = await Promise.race([stop.promise, bough.ready()]);
  giveUp(bough.unneededGrants());
  if (files && !stopped) bough.addFiles(files);

  const task = bough.start(text);
  stop.promise.then(() => task.cancel());
  return await printTask(bough, task, format);
}
