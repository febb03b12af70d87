import { PassThrough, Writable } from "node:stream";
import xterm from "@xterm/headless";
import type { ScreenProps } from "../components/screen.tsx";
import { loadInk } from "../mod.ts";

export const KEYS = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  shiftTab: "\x1b[Z",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  ctrlC: "\x03",
  ctrlR: "\x12",
} as const;

const PATIENCE_MS = 30_000;

/** A real terminal emulator with no window, for the tests, the benchmark and the recording. */
export class Emulator {
  readonly terminal: xterm.Terminal;
  /** Every byte that the program has written. */
  written = "";
  /** Called as the program writes, before the emulator has read it. */
  onWrite?: () => void;
  readonly #stdin = Object.assign(new PassThrough(), {
    isTTY: true,
    isRaw: false,
    setRawMode: (isRaw: boolean) => this.#stdin.isRaw = isRaw,
    ref(): void {},
    unref(): void {},
  }) as PassThrough & { isRaw: boolean };
  readonly #stdout: Writable & { columns: number; rows: number };

  constructor(columns = 80, rows = 24) {
    this.terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, convertEol: true });
    const write = (chunk: string, _encoding: string, done: () => void): void => {
      this.receive(chunk);
      done();
    };
    this.#stdout = Object.assign(new Writable({ write, decodeStrings: false }), { isTTY: true, columns, rows });
  }

  get isRaw(): boolean {
    return this.#stdin.isRaw;
  }

  get lines(): string[] {
    const { buffer: { active }, rows } = this.terminal;
    return Array.from({ length: rows }, (_, row) => active.getLine(active.baseY + row)!.translateToString(true));
  }

  get text(): string {
    return this.lines.join("\n");
  }

  /** Settles when the screen's shell has closed, and the emulator has read the last of it. */
  async show(screen: ScreenProps, { colour = true } = {}): Promise<void> {
    const { mount } = await loadInk();
    await mount(screen, { stdin: this.#stdin, stdout: this.#stdout, colour }).finally(() => this.#drained());
  }

  receive(output: string): void {
    this.written += output;
    this.onWrite?.();
    this.terminal.write(output);
  }

  send(bytes: string): void {
    this.#stdin.write(bytes);
  }

  /** Sends each in turn, as a person does. A lone Escape is known to be one only after a wait. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      this.send(key);
      await new Promise((resolve) => setTimeout(resolve, key === KEYS.escape ? 40 : 2));
      await this.#drained();
    }
  }

  resize(columns: number, rows: number): void {
    this.terminal.resize(columns, rows);
    Object.assign(this.#stdout, { columns, rows }).emit("resize");
  }

  /** Waits until the screen shows this. The error holds the screen as it is instead. */
  async sees(wanted: string | RegExp | ((text: string) => boolean)): Promise<void> {
    const isThere = (text: string): boolean =>
      typeof wanted === "function"
        ? wanted(text)
        : typeof wanted === "string"
        ? text.includes(wanted)
        : wanted.test(text);
    const deadline = Date.now() + PATIENCE_MS;
    for (await this.#drained(); !isThere(this.text); await this.#drained()) {
      if (Date.now() > deadline) throw new Error(`The screen never showed ${wanted}:\n${this.text}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  }

  #drained(): Promise<void> {
    return new Promise((resolve) => this.terminal.write("", resolve));
  }
}
