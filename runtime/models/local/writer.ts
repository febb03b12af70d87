/** Whoever writes a run's symbols: the network, or the scripted expert whose traces the network learns from. */
export interface Writer {
  /** Takes symbols that are not its own choice: the prompt, results, and what the grammar forces. */
  read(symbols: readonly string[]): void;
  choose(options: readonly string[]): string | Promise<string>;
  readonly tokens: number;
  /** The probability of all its choices so far. */
  readonly confidence: number;
  close(): void;
}
