import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BoughOptions } from "../../runtime/bough.ts";
import type { Files } from "../../runtime/folder.ts";
import type { Measurement } from "./result.ts";

export type Measurements = AsyncIterable<Measurement>;

/** What one benchmark works in: a temporary folder, with a BOUGH_HOME and a config of its own. */
export class Rig implements AsyncDisposable {
  readonly root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "bough-bench-" }));
  readonly apart = { home: join(this.root, "home"), configDir: join(this.root, "config") } satisfies BoughOptions;

  constructor(readonly quick: boolean, readonly signal: AbortSignal) {}

  size<Size>(full: Size, quick: Size): Size {
    return this.quick ? quick : full;
  }

  /** Makes a folder, and gives its path. */
  folder(name: string, files: Files = {}): string {
    const folder = join(this.root, name);
    mkdirSync(folder);
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
    return folder;
  }

  async seconds(work: () => unknown): Promise<number> {
    this.signal.throwIfAborted();
    const start = performance.now();
    await work();
    return (performance.now() - start) / 1000;
  }

  /** The results of several rounds, one after another. */
  async rounds<Round>(count: number, round: (index: number) => Promise<Round>): Promise<Round[]> {
    const rounds: Round[] = [];
    while (rounds.length < this.size(count, 1)) rounds.push(await round(rounds.length));
    return rounds;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Deno.remove(this.root, { recursive: true });
  }
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function withCommas(count: number): string {
  return count.toLocaleString("en");
}

/** For a measurement's `wrong`: nothing if every answer is the expected one. */
export function wrongAmong(answers: readonly (string | undefined)[], expected: string): string | undefined {
  const at = answers.findIndex((answer) => answer !== expected);
  return at < 0 ? undefined : `expected ${expected.slice(0, 60)}, got ${answers[at]?.slice(0, 200) ?? "nothing"}`;
}
