import { type Bough, type BoughOptions, openBough } from "../../runtime/bough.ts";
import type { RunEvent } from "../../runtime/events.ts";

export interface Opened {
  readonly bough: Bough;
  /** All of the session's events, kept for replay. */
  readonly events: readonly RunEvent[];
  /** Gives the warnings that closing raised: by then the screen may be gone. */
  close(): Promise<string[]>;
}

type Options = BoughOptions & Required<Pick<BoughOptions, "onWarning" | "onEvent">>;

export async function openForScreen(options: Options): Promise<Opened> {
  const events: RunEvent[] = [];
  let warnings: string[] = [];
  function onWarning(message: string): void {
    warnings.push(message);
    options.onWarning(message);
  }
  const bough = await openBough({
    ...options,
    onWarning,
    onEvent(event): void {
      events.push(event);
      options.onEvent(event);
    },
  });
  for (const event of bough.earlier) events.push(event);
  return {
    bough,
    events,
    async close(): Promise<string[]> {
      warnings = [];
      await bough.close();
      return warnings;
    },
  };
}
