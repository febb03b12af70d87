import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readStored, Version } from "../../../runtime/stored.ts";

const Stored = v.object({ version: Version, tasks: v.array(v.string()) });
const KEPT = 200;
const LONGEST_KEPT = 2000;

/** What was typed into the task box, in this launch and earlier ones. */
export class History {
  #entries?: string[];
  /** How far back the box is: 0 for the draft. */
  #depth = 0;
  #draft = "";

  constructor(private readonly home: string) {}

  get isBrowsing(): boolean {
    return this.#depth > 0;
  }

  get #file(): string {
    return join(this.home, "history.json");
  }

  /** The entry before or after the one in the box, which holds `current`; undefined past either end. */
  move(direction: 1 | -1, current: string): string | undefined {
    const entries = this.#entries ??= this.#read();
    const depth = this.#depth - direction;
    if (depth < 0 || depth > entries.length) return undefined;
    if (this.#depth === 0) this.#draft = current;
    this.#depth = depth;
    return depth === 0 ? this.#draft : entries.at(-depth);
  }

  stopBrowsing(): void {
    this.#depth = 0;
  }

  add(text: string): void {
    const withText = (entries: string[]): string[] => [...entries.filter((entry) => entry !== text), text].slice(-KEPT);
    // Read again: another instance may have added to it.
    const stored = this.#read();
    this.#entries = withText(this.#entries ?? stored);
    if (text.length > LONGEST_KEPT) return;
    const temporary = `${this.#file}.${crypto.randomUUID()}`;
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    writeFileSync(temporary, JSON.stringify({ version: 1, tasks: withText(stored) }), { mode: 0o600 });
    renameSync(temporary, this.#file);
  }

  #read(): string[] {
    return readStored(Stored, this.#file)?.tasks ?? [];
  }
}
