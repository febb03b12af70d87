import { join } from "node:path";
import type { BoughOptions } from "../../../runtime/bough.ts";
import { type Script, scriptedModel } from "../../../runtime/models/scripted.ts";
import { starterFiles } from "../../../ui/starter/mod.ts";
import { App } from "../../../ui/terminal/app.ts";
import { appScreen } from "../../../ui/terminal/mod.ts";
import { Emulator, KEYS } from "../../../ui/terminal/offscreen/emulator.ts";
import { standardScripts } from "./scripts.ts";

export { KEYS };

export const DEMO = "add up the numbers in week1.txt, week2.txt and week3.txt";

export function temporaryFolder() {
  const path = Deno.realPathSync(Deno.makeTempDirSync());
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

interface Setting extends BoughOptions {
  scripts?: Record<string, Script>;
  size?: [columns: number, rows: number];
  colour?: boolean;
}

/** The whole UI on an emulated terminal, over a real folder with the starter files. */
export async function openUi({ scripts = standardScripts(), size = [80, 24], colour, ...options }: Setting = {}) {
  const root = temporaryFolder();
  const dir = options.dir ?? join(root.path, "work");
  Deno.mkdirSync(dir, { recursive: true });
  const app = await App.open({
    dir,
    files: starterFiles(),
    home: join(root.path, "home"),
    configDir: join(root.path, "config"),
    model: scriptedModel(scripts),
    ...options,
  });
  const screen = new Emulator(...size);
  const shown = screen.show(appScreen(app), { colour });
  await app.workspace.folder.refresh();
  await screen.sees("Type a task");
  return Object.assign(screen, {
    app,
    dir,
    shown,
    file: (name: string) => Deno.readTextFileSync(join(dir, name)),
    names: () => [...Deno.readDirSync(dir)].map(({ name }) => name).sort(),
    /** Types a task, and waits until it has ended. */
    async run(task: string) {
      const before = app.workspace.tree.roots.length;
      await screen.press(task, KEYS.enter);
      await screen.sees((text) => app.workspace.tree.roots.length > before && text.includes("Type a task"));
    },
    /** Moves the selection down from the top of the tree to the row that shows this. */
    async select(text: string) {
      await screen.press(KEYS.tab, KEYS.home);
      const row = screen.lines.findIndex((line) => line.includes(text)) - 2;
      await screen.press(...Array(row).fill(KEYS.down));
    },
    async [Symbol.asyncDispose]() {
      await Promise.allSettled([app.close(), shown]);
      root[Symbol.dispose]();
    },
  });
}

/** The main pane's rows, without the border or the measures that differ from run to run. */
export function treeOf({ lines }: Emulator): string[] {
  return lines.slice(2, lines.findIndex((line) => line.startsWith("╰")))
    .map((line) => line.slice(2).split(" ││")[0].replace(/ +[\d.]+m?s( +\d+ tok)? *$/, "").trimEnd())
    .filter(Boolean);
}
