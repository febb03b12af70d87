import type { Random } from "./random.ts";
import type { Wordings } from "./wordings.ts";

export interface Column {
  readonly name: string;
  cell(row: number): string;
}

const TEXT_EXTENSIONS = { txt: 12, md: 1, log: 1, dat: 0.3, csv: 1 };

/** The folder that one drawn task starts from, filled as its wording calls for files. */
export class Scene {
  readonly files: Record<string, string> = {};
  readonly #taken = new Set<string>();

  constructor(readonly random: Random, readonly wordings: Wordings) {}

  /** A word of the list that this scene has not yet used. */
  fresh(list: string): string {
    for (let tries = 0;; tries++) {
      const word = this.wordings.word(list, this.random) + (tries > 20 ? "x" : "");
      if (this.#taken.has(word.toLowerCase())) continue;
      this.#taken.add(word.toLowerCase());
      return word;
    }
  }

  name(extension: string = this.random.weighted(TEXT_EXTENSIONS)): string {
    const { random } = this;
    const stem = this.fresh("stem");
    const shape = random.weighted({ plain: 30, numbered: 6, joined: 3, nested: 1, spaced: 1 });
    if (shape === "plain") return `${stem}.${extension}`;
    if (shape === "numbered") return `${stem}${random.pick(["", "-", "_"])}${random.integer(1, 40)}.${extension}`;
    const gap = { joined: random.pick(["-", "_"]), nested: "/", spaced: " " }[shape];
    return `${stem[0].toUpperCase()}${stem.slice(1)}${gap}${this.fresh("stem")}.${extension}`;
  }

  /** A text that cannot be remembered, and so has to be copied. */
  jumble(): string {
    const { random, wordings } = this;
    const word = (): string => {
      const list = random.weighted({ note: 12, stem: 3, value: 1, person: 1 });
      return random.pick(wordings.word(list, random).split(" "));
    };
    return random.several(1, 9, word).join(" ").replace(/[,:;.]$/, "");
  }

  numbers(): string {
    const { random } = this;
    return random.several(3, 8, () => random.integer(1, 999)).join(random.pick(["\n", " "])) + "\n";
  }

  prose(holding: readonly string[] = []): string {
    return [...this.random.several(2, 3, () => this.wordings.word("note", this.random)), ...holding].join("\n") + "\n";
  }

  table(columns: readonly Column[]): string {
    const quote = (cell: string): string => /[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
    const rows = this.random.several(4, 5, (row) => columns.map(({ cell }) => cell(row)));
    return [columns.map(({ name }) => name), ...rows].map((row) => row.map(quote).join(",") + "\n").join("");
  }
}
