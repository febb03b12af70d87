import { UsageError } from "../../runtime/faults.ts";
import { Files } from "../../runtime/folder.ts";
import { TASK_LIMIT } from "../../runtime/loop/limits.ts";
import { parseStored } from "../../runtime/stored.ts";

export function parseFiles(json: string): Files {
  return parseStored(Files, json, "--files");
}

/** The task that the words give: themselves, or standard input for `-`. */
export async function readTask(words: readonly string[]): Promise<string> {
  if (words.length === 0) throw new UsageError('Give a task: bough run "TASK".');
  const task = (words.length === 1 && words[0] === "-" ? await readInput() : words.join(" ")).trim();
  if (task === "") throw new UsageError("The task is empty.");
  if (task.length > TASK_LIMIT) throw tooLong();
  return task;
}

async function readInput(): Promise<string> {
  let text = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.length > 2 * TASK_LIMIT) throw tooLong();
  }
  return text;
}

function tooLong(): UsageError {
  return new UsageError(`The task is over the limit of ${TASK_LIMIT} characters. Put the data in a file.`);
}
