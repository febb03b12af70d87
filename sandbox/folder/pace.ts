const SLICE_MS = 15;
let sliceEnd = 0;

/** To be called when the event loop has just had its turn. */
export function startSlice(): void {
  sliceEnd = performance.now() + SLICE_MS;
}

/**
 * File calls here are synchronous, which is several times faster for small files. Long work awaits this now and
 * then, so that other calls, and the order to stop, get their turn.
 */
export function pace(): Promise<void> | undefined {
  if (performance.now() < sliceEnd) return undefined;
  return new Promise((resolve) => setTimeout(resolve)).then(startSlice);
}
