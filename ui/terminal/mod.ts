import process from "node:process";
import type { RunEvent } from "../../runtime/events.ts";
import { onStopSignal } from "../signals.ts";
import type { App } from "./app.ts";
import type { Terminal } from "./components/mount.tsx";
import type { ScreenProps } from "./components/screen.tsx";
import { bind } from "./keys.ts";
import { appFrame, viewFrame } from "./layout.ts";
import { Player } from "./replay/player.ts";
import { ReplayPane } from "./replay/replay_pane.ts";
import { Shell } from "./shell.ts";

export type { Terminal };

export function appScreen(app: App): ScreenProps {
  const { shell } = app;
  return {
    shell,
    frame: (size) => appFrame(app, size),
    handle: (input) => shell.handle(input, app.focused, app.bindings()),
  };
}

export function replayScreen(title: string, events: readonly RunEvent[]): ScreenProps {
  const shell = new Shell();
  const quit = (): void => shell.closed.resolve();
  const everywhere = [bind("ctrl+c", quit)];
  shell.open(new ReplayPane(shell, new Player(events), bind("q escape", quit, "q", "quit")));
  return {
    shell,
    frame: (size) => viewFrame(shell, title, everywhere, size),
    handle: (input) => shell.handle(input, shell.top!, everywhere),
  };
}

/** React picks its build as it loads, and the one for development is several times slower. */
export function loadInk(): Promise<typeof import("./components/mount.tsx")> {
  process.env.NODE_ENV = "production";
  // Ink takes DEV=true as an order to connect to React's developer tools.
  delete process.env.DEV;
  return import("./components/mount.tsx");
}

/** Shows the screen on this process's terminal. A signal or a crash closes it the same way as the user does. */
export async function show(screen: ScreenProps): Promise<void> {
  const { closed } = screen.shell;
  const { mount } = await loadInk();
  using _signals = onStopSignal(() => closed.resolve());
  using listeners = new DisposableStack();
  const { signal } = listeners.adopt(new AbortController(), (controller) => controller.abort());
  const crash = (event: Event, error: unknown): void => {
    event.preventDefault();
    closed.reject(error);
  };
  addEventListener("error", (event) => crash(event, event.error), { signal });
  addEventListener("unhandledrejection", (event) => crash(event, event.reason), { signal });
  // The terminal has gone, as when its window is closed.
  for (const stream of [process.stdin, process.stdout]) stream.on("error", () => closed.resolve());
  await mount(screen, { stdin: process.stdin, stdout: process.stdout, colour: !Deno.noColor });
}
