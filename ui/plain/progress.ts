import { printError } from "./output.ts";

const BAR_WIDTH = 20;
const USUAL_WIDTH = 80;
const SPARKS = "▁▂▃▄▅▆▇█";
const REDRAW_MS = 100;
/** A log gets a line this often, in place of a line that is redrawn. */
const LOG_MS = 30_000;

export function bar(fraction: number): string {
  const filled = Math.round(Math.min(1, fraction) * BAR_WIDTH);
  return `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${String(Math.floor(fraction * 100)).padStart(3)}%`;
}

/** Positive values as a curve on a log scale, at most `width` characters wide. */
export function sparkline(values: readonly number[], width: number): string {
  const count = Math.min(width, values.length);
  const logs = Array.from({ length: count }, (_, at) => Math.log(values[Math.floor(at * values.length / count)]));
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  return logs.map((log) => SPARKS[Math.round((log - low) / (high - low || 1) * (SPARKS.length - 1))]).join("");
}

function terminalWidth(): number {
  try {
    return Deno.consoleSize().columns || USUAL_WIDTH;
  } catch {
    // The terminal has been closed, and the work must still get to save.
    return USUAL_WIDTH;
  }
}

/** Lines of progress on standard error, redrawn in place on a terminal. */
export class ProgressLines implements Disposable {
  readonly #live = Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb";
  #drawnAt = performance.now();
  #height = 0;

  show(lines: () => readonly string[]): void {
    if (performance.now() - this.#drawnAt < (this.#live ? REDRAW_MS : LOG_MS)) return;
    this.#drawnAt = performance.now();
    const width = this.#live ? terminalWidth() - 1 : undefined;
    const shown = lines().map((line) => `${line.slice(0, width)}\n`);
    printError(this.#erasing() + shown.join(""), "");
    this.#height = this.#live ? shown.length : 0;
  }

  /** Call it before printing anything else. */
  clear(): void {
    printError(this.#erasing(), "");
    this.#height = 0;
  }

  #erasing(): string {
    return this.#height > 0 ? `\x1b[${this.#height}F\x1b[J` : "";
  }

  [Symbol.dispose](): void {
    this.clear();
  }
}
