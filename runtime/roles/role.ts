export interface Budget {
  readonly steps?: number;
  readonly tokens?: number;
  readonly seconds?: number;
}

export interface Role {
  readonly name: string;
  readonly description: string;
  readonly instructions: string;
  readonly tools: readonly string[];
  /** The roles that it may ask; `*` is every other loaded role. */
  readonly asks: readonly string[];
  readonly skills: readonly string[];
  /** As `--model` takes it. By default, the session's model. */
  readonly model?: string;
  readonly budget: Budget;
  readonly retries: number;
  /** The role that takes over the task if this one fails. */
  readonly fallback?: string;
}
