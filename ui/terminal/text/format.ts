import { type Line, span, type Style } from "./line.ts";

export function duration(ms: number): string {
  if (ms < 9.95) return `${Math.max(0, ms).toFixed(1)}ms`;
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

/** At most four characters, up to a thousand million. */
export function compact(count: number): string {
  if (count < 10_000) return String(count);
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${Math.round(count / 1e6)}M`;
}

export function progressBar(share: number, width: number, style: Style): Line {
  const full = Math.floor(Math.min(1, share) * width);
  return [span("━".repeat(full), style), span("─".repeat(width - full), "dim")];
}

/** The first row to show, moved as little as it takes to keep `selected` in view. */
export function scrolledTo(selected: number, top: number, height: number, count: number): number {
  return Math.max(0, Math.min(Math.max(top, selected - height + 1), selected, count - height));
}
