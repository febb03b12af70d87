// `deno task record` plays a short session on the embedded model, and saves the screen as an animated SVG.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { print } from "../plain/output.ts";
import { starterFiles } from "../starter/mod.ts";
import { App } from "../terminal/app.ts";
import { appScreen } from "../terminal/mod.ts";
import { Emulator, KEYS } from "../terminal/offscreen/emulator.ts";
import { animation, rowsOf, type Still } from "./svg.ts";

const FILE = join(import.meta.dirname!, "../../docs/media/demo.svg");
const TITLE = "Bough adds up three files with four subagents, replays the run, and traces the total to its sources";
const [COLUMNS, ROWS] = [100, 26];
const STILL_MS = 40;

/** Each step waits for what it should show, so a wrong run ends the recording with an error. */
async function perform(screen: Emulator): Promise<void> {
  const step = async (key: string, wanted: string | RegExp, pause: number): Promise<void> => {
    await screen.press(key);
    await screen.sees(wanted);
    await sleep(pause);
  };
  await sleep(1500);
  await step(KEYS.enter, /ask math sum\(115, 100, 132\) → 347[^]*tokens: /, 2500);
  await step(KEYS.ctrlR, "ended", 1000);
  await step(KEYS.escape, "Run tree", 300);
  await step(KEYS.tab, "sources", 900);
  await step(KEYS.enter, "Where the figures come from", 1200);
  for (let row = 0; row < 4; row++) await step(KEYS.down, "week1.txt", 350);
  await step(KEYS.enter, "1  12", 1300);
  for (let level = 0; level < 3; level++) await step(KEYS.escape, "bough", 150);
  for (const character of "total sales.csv") await step(character, "Task", 40);
  await step(KEYS.enter, "Use the units column", 3000);
  await step(KEYS.enter, /→ 345[^]*tokens: /, 3500);
}

async function record(home: string): Promise<string> {
  const app = await App.open({ files: starterFiles(), home, configDir: join(home, "config") });
  const screen = new Emulator(COLUMNS, ROWS);
  const shown = screen.show(appScreen(app));
  const stills: Still[] = [];
  let camera: ReturnType<typeof setInterval> | undefined;
  try {
    await app.workspace.loadModel();
    await screen.sees(app.workspace.modelName!);
    const start = performance.now();
    camera = setInterval(() => {
      const rows = rowsOf(screen.terminal);
      if (rows.join() !== stills.at(-1)?.rows.join()) stills.push({ at: performance.now() - start, rows });
    }, STILL_MS);
    await perform(screen);
    return animation(stills, { columns: COLUMNS, ms: performance.now() - start, title: TITLE });
  } finally {
    clearInterval(camera);
    await Promise.allSettled([app.close(), shown]);
  }
}

const home = await Deno.makeTempDir({ prefix: "bough-record-" });
await Deno.writeTextFile(FILE, await record(home).finally(() => Deno.remove(home, { recursive: true })));
print(`Saved ${FILE}`);
