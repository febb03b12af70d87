import { homeFolder } from "../../runtime/config.ts";
import { agentsFolder, grantTrust, revokeTrust } from "../../runtime/extensions/trust.ts";
import { realFolder } from "../../runtime/folder.ts";
import { GRANTS } from "../grants.ts";
import { type Args, DIR_OPTION, type Options, userPath, wordsUpTo } from "../options.ts";
import { print } from "../plain/output.ts";
import { safeLine } from "../safe_text.ts";

export const usage = `trust [--dir DIR] [--revoke]

Lets Bough load the roles, skills and tools in the folder's .agents/. Read them first: a tool is code, and gets the
network and environment that it declares. The trust ends when any file in .agents/ changes.`;

export const examples = ["bough trust", "bough trust --dir ~/reports --revoke"];

export const options = { ...DIR_OPTION, revoke: { help: "Stop trusting the folder" } } as const satisfies Options;

export const givesUp = GRANTS;

export function main({ flags, words }: Args<typeof options>): number {
  wordsUpTo(0, words);
  const dir = realFolder(flags.dir ?? userPath());
  if (flags.revoke) {
    revokeTrust(dir, homeFolder());
    print(`${safeLine(agentsFolder(dir))} is not trusted.`);
    return 0;
  }
  const files = grantTrust(dir, homeFolder());
  print(`Trusted in ${safeLine(dir)}, until one of them changes:`);
  for (const file of files) print(`  ${safeLine(file)}`);
  return 0;
}
