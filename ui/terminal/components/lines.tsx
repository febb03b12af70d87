// @ts-types="@types/react"
import { createContext, type ReactNode, use } from "react";
import { Box, Text } from "ink";
import { type Line, paint } from "../text/line.ts";

export const HasColour = createContext(true);

/** Lines that already fit, so Ink has nothing to wrap. */
export function Lines({ lines }: { readonly lines: readonly Line[] }): ReactNode {
  const colour = use(HasColour);
  return (
    <Box flexDirection="column" flexShrink={0}>
      {lines.map((line, row) => <Text key={row} wrap="truncate">{paint(line, colour) || " "}</Text>)}
    </Box>
  );
}
