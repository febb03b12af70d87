import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../../runtime/folder.ts";

const HERE = import.meta.dirname!;

/** What `bough --scratch` starts with. */
export function starterFiles(): Files {
  const folder = join(HERE, "files");
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

/** Tasks to try on the starter files. The last names a missing file, to show a fault. */
export function starterTasks(): string[] {
  return readFileSync(join(HERE, "tasks.txt"), "utf8").trim().split(/\r?\n/);
}
