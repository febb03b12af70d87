// @ts-types="@types/react"
import { type ReactNode, useSyncExternalStore } from "react";
import { Box, type CursorPosition, useCursor, useInput, usePaste, useWindowSize } from "ink";
import { type Input, inputsOf } from "../keys.ts";
import { BORDER, type Frame, SMALLEST } from "../layout.ts";
import type { Size } from "../panes/pane.ts";
import type { Shell } from "../shell.ts";
import { wrap } from "../text/line.ts";
import { Lines } from "./lines.tsx";
import { Panel } from "./panel.tsx";

export interface ScreenProps {
  readonly shell: Shell;
  frame(size: Size): Frame;
  handle(input: Input): void;
}

export function Screen({ shell, frame, handle }: ScreenProps): ReactNode {
  useSyncExternalStore(shell.subscribe, shell.version);
  useInput((text, key) => inputsOf(text, key).forEach((input) => handle(input)));
  usePaste((paste) => handle({ paste }));
  const { setCursorPosition } = useCursor();
  const { columns: width, rows: height } = useWindowSize();
  if (width < SMALLEST.width || height < SMALLEST.height) {
    setCursorPosition(undefined);
    return <Lines lines={wrap("The window is too small.", width).take(height).toArray()} />;
  }

  const parts = frame({ width, height });
  setCursorPosition(cursorOf(parts));
  return (
    <Box flexDirection="column" width={width} height={height} overflowY="hidden">
      <Lines lines={[parts.header]} />
      <Box flexShrink={0}>
        <Panel {...parts.main} />
        <Box flexDirection="column">{parts.side.map((placed, index) => <Panel key={index} {...placed} />)}</Box>
      </Box>
      {parts.below.map((placed, index) => <Panel key={index} {...placed} />)}
      <Lines lines={parts.footer} />
    </Box>
  );
}

/** The terminal's own cursor, so that an input method composes in the right place. */
function cursorOf({ main, below }: Frame): CursorPosition | undefined {
  let top = 1;
  for (const { drawing: { cursor }, focused, height } of [main, ...below]) {
    if (focused && cursor) return { x: cursor.x + BORDER.width / 2, y: top + 1 + cursor.y };
    top += height;
  }
}
