// @ts-types="@types/react"
import type { ReactNode } from "react";
import { BORDER, type Placed } from "../layout.ts";
import { ACCENT, clip, clipMiddle, fit, type Line, span, type Style } from "../text/line.ts";
import { Lines } from "./lines.tsx";

/** A rounded border with a title and a footer set into it. Without colour, the focused one is the one not dimmed. */
export function Panel({ drawing, width, height, focused }: Placed): ReactNode {
  const { title, lines, footer, tone = ACCENT } = drawing;
  const style: Style = focused ? tone : "dim";
  const inner = width - BORDER.width;
  const rule = span("─", style);
  const inset = (line: Line): Line => [span(" "), ...clip(line, inner - 2), span(" ")];
  const name = clipMiddle(focused ? span(title, tone, "bold") : span(title), inner - 2);
  const rows = Array.from({ length: height - BORDER.height }, (_, row) => fit(lines[row] ?? [], inner));
  return (
    <Lines
      lines={[
        [span("╭─", style), ...fit(inset([name]), inner, [], rule), span("─╮", style)],
        ...rows.map((row) => [span("│ ", style), ...row, span(" │", style)]),
        [span("╰─", style), ...fit([], inner, footer ? inset(footer) : [], rule), span("─╯", style)],
      ]}
    />
  );
}
