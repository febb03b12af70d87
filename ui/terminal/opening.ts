import { existsSync } from "node:fs";
import { type Bough, type BoughOptions, openBough } from "../../runtime/bough.ts";
import type { RunEvent } from "../../runtime/events.ts";
import { type Folder, openFolder } from "../../runtime/folder.ts";
import { readSession } from "../../runtime/saved_sessions.ts";
import { starterFiles } from "../starter/mod.ts";

export interface Opened {
  readonly bough: Bough;
  /** All of the session's events, kept for replay. */
  readonly events: readonly RunEvent[];
  /** Gives the warnings that closing raised: by then the screen may be gone. */
  close(): Promise<string[]>;
}

type Options = BoughOptions & Required<Pick<BoughOptions, "home" | "onWarning" | "onEvent">>;

export async function openForScreen(options: Options): Promise<Opened> {
  const events: RunEvent[] = [];
  let warnings: string[] = [];
  function onWarning(message: string): void {
    warnings.push(message);
    options.onWarning(message);
  }
  const standIn = standInFolder(options);
  const bough = await openBough({
    ...options,
    ...standIn && { dir: standIn.dir },
    onWarning,
    onEvent(event): void {
      events.push(event);
      options.onEvent(event);
    },
  }).catch((error) => {
    standIn?.close();
    throw error;
  });
  for (const event of bough.earlier) events.push(event);
  return {
    bough,
    events,
    async close(): Promise<string[]> {
      warnings = [];
      await bough.close();
      if (standIn?.close()) onWarning(`Your files are in the scratch folder ${standIn.dir}`);
      return warnings;
    },
  };
}

/** A scratch folder that held nothing new was removed at exit. Its session goes on in one like it. */
function standInFolder({ home, resume, dir, onWarning }: Options): Folder | undefined {
  const saved = resume === undefined || dir !== undefined ? undefined : readSession(home, resume);
  if (!saved || existsSync(saved.dir)) return undefined;
  const folder = openFolder();
  folder.add(starterFiles());
  onWarning(`${saved.dir} is gone, so the session goes on in a new scratch folder.`);
  return folder;
}
