import type { Request } from "./request.ts";
import type { Scene } from "./scene.ts";
import { type Frame, withVariables } from "./wordings.ts";

/** Rules that leave their one file where it is, and name no other. */
const FIRST_RULES = ["read", "stat", "table", "grep", "edit"];
const SECOND_RULES = { delete: 2, move: 2, copy: 2, edit: 0.5, read: 1.5, stat: 3 };
const OF_FILES_ONLY = ["delete", "move", "edit"];
const OTHER_SOURCE = /\$(?!(?:file|dest|into|old|new|last|first)\b)/;
/** "The file $file" and "$file's" cannot take a pronoun, and nor can a wording that has one already. */
const NEEDS_A_NAME = /(?:file|called|named|my|the|this|that|old|:) \$file|\$file(?:['’]s| file)|^\$file|\bit\b/i;
const MOST_WORDS = 7;
const TRIES = 40;

/** A second request that calls the file of `first` "it" or "that file", in place of `$file`. */
export function pointBack(first: Request, { random, wordings }: Scene): { rule: string; frame: Frame } | undefined {
  const { file, file2, dest, other, ...rest } = first.values;
  if (!FIRST_RULES.includes(first.rule) || !file || file2 || dest || other || first.lists.files) return undefined;
  const rule = random.weighted(SECOND_RULES);
  // After a total or a few lines, "copy it" could mean that result.
  const isWholeFile = first.rule === "read" && first.flags.size === 0 && Object.keys(rest).length === 0;
  const itIsClear = isWholeFile || first.rule === "edit" || OF_FILES_ONLY.includes(rule);
  const pronoun = random.weighted({ "it": itIsClear ? 8 : 0, "the file": 2, "that file": 2, "the same file": 1 });
  for (let tries = 0; tries < TRIES; tries++) {
    const frame = wordings.expand(`${rule}.say`, random);
    const words = withVariables(frame);
    if (words.split("$file").length !== 2 || words.split(" ").length > MOST_WORDS) continue;
    if (OTHER_SOURCE.test(words) || NEEDS_A_NAME.test(words)) continue;
    const parts = frame.parts.map((part) => typeof part !== "string" && part.variable === "file" ? pronoun : part);
    return { rule, frame: { ...frame, parts } };
  }
}
