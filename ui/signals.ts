const SIGNALS: readonly Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Calls `stop` in place of dying. One Ctrl-C can arrive twice: from the terminal, and from a launcher. */
export function onStopSignal(stop: () => void): Disposable {
  for (const signal of SIGNALS) Deno.addSignalListener(signal, stop);
  return { [Symbol.dispose]: () => SIGNALS.forEach((signal) => Deno.removeSignalListener(signal, stop)) };
}
