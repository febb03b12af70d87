import { bind, type Binding, clamp, movement } from "../keys.ts";
import type { Shell } from "../shell.ts";
import { scrolledTo } from "../text/format.ts";
import { highlighted, type Line, span } from "../text/line.ts";
import type { Drawing, Pane, Size } from "./pane.ts";

export interface Choice {
  readonly label: Line;
  pick(): unknown;
}

/** The choices that fit, with the selected one in view and marked. */
export function choiceLines(choices: readonly Pick<Choice, "label">[], selected: number, size: Size): Line[] {
  const top = scrolledTo(selected, selected - Math.floor(size.height / 2), size.height, choices.length);
  return choices.slice(top, top + size.height).map(({ label }, row) =>
    top + row === selected ? highlighted([span("› "), ...label], size.width) : [span("  "), ...label]
  );
}

export function position(selected: number, count: number): Line {
  return [span(`${selected + 1} of ${count}`, "dim")];
}

export class Menu implements Pane {
  #selected = 0;
  #height = 1;

  constructor(private readonly shell: Shell, private readonly title: string, private readonly choices: Choice[]) {}

  draw(size: Size): Drawing {
    this.#height = size.height;
    const { title, choices } = this;
    return {
      title,
      lines: choiceLines(choices, this.#selected, size),
      footer: position(this.#selected, choices.length),
    };
  }

  bindings(): Binding[] {
    return [
      ...movement((rows) => this.#selected = clamp(this.#selected + rows, this.choices.length), this.#height),
      bind("enter", () => this.choices[this.#selected].pick(), "enter", "pick"),
      this.shell.goBack,
    ];
  }
}
