import { render } from "ink";
import { HasColour } from "./lines.tsx";
import { Screen, type ScreenProps } from "./screen.tsx";

export interface Terminal {
  readonly stdin: NodeJS.ReadableStream;
  readonly stdout: NodeJS.WritableStream;
  readonly colour: boolean;
}

/** Shows the screen until its shell closes. However that ends, the terminal is left as it was found. */
export async function mount(screen: ScreenProps, { stdin, stdout, colour }: Terminal): Promise<void> {
  const ink = render(
    <HasColour value={colour}>
      <Screen {...screen} />
    </HasColour>,
    {
      stdin,
      stdout,
      interactive: true,
      alternateScreen: true,
      incrementalRendering: true,
      exitOnCtrlC: false,
      patchConsole: false,
      // The shell paces its own frames, and a key must not wait for the next.
      maxFps: 1000,
    },
  );
  const exited = ink.waitUntilExit();
  try {
    await Promise.race([screen.shell.closed.promise, exited]);
  } finally {
    ink.unmount();
    await exited.catch(() => {});
  }
}
