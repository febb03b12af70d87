import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { atMost, type Measurement } from "../../eval/bench/result.ts";
import { type Measurements, median, type Rig } from "../../eval/bench/rig.ts";
import { type BoughOptions, openBough } from "../../runtime/bough.ts";
import { call, finish, pointTo, scriptedModel } from "../../runtime/models/scripted.ts";
import { starterFiles, starterTasks } from "../starter/mod.ts";
import { App } from "./app.ts";
import { appScreen } from "./mod.ts";
import { Emulator, KEYS } from "./offscreen/emulator.ts";
import { launch } from "./offscreen/launch.ts";

const ROUNDS = 7;
const KEYSTROKES = 60;
/** So that the work of starting up is not counted against a task. */
const SETTLE_MS = 300;
const IDLE_MS = 2000;
const FAN_OUT = "add up every file";

/** One subagent and one call for each file. It takes no time to think, which is the hardest case for the screen. */
const FANNING_OUT = scriptedModel({
  agent: [call("ask", { role: "files", task: "sum", each: ["*.txt"] }), ([parts]) => finish(pointTo(parts))],
  *files({ task }) {
    const [sum] = yield call("query", { of: task.split(" ")[1], stat: "sum" });
    return finish(pointTo(sum));
  },
});

/** The terminal UI against its speed targets. */
export async function* terminal({ apart }: Rig): Measurements {
  const figure = (name: string, value: number, unit: string, most: number): Measurement => ({
    name: `Terminal: ${name}`,
    value,
    unit,
    target: atMost(most),
  });
  yield figure("launch to first key shown", await readyForTyping(apart), "ms", 500);
  const { idle, busy } = await besideTheModel(apart);
  yield figure("key to paint, 10,000 nodes, 95th percentile", await keysInLargeTree(apart), "ms", 50);
  yield figure("key to paint, model working, 95th percentile", busy, "ms", 50);
  yield figure("CPU use when idle", idle, "%", 1);
  yield figure("slowdown of a 1,000-file fan-out by drawing", await drawingCost(apart), "%", 20);
}

/** From starting the process to a typed word on screen. The first launch fills the caches, and is not counted. */
async function readyForTyping({ home, configDir }: Rig["apart"]): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const start = performance.now();
    const { screen, send, exited } = launch(["--scratch"], { BOUGH_HOME: home, BOUGH_CONFIG: configDir });
    await send("hello");
    const early = exited.then(({ errors }) => Promise.reject(new Error(`Bough did not start: ${errors}`)));
    await Promise.race([screen.sees("› hello"), early]);
    times.push(performance.now() - start);
    await send(KEYS.ctrlC.repeat(2));
    await exited;
  }
  return median(times.slice(1));
}

/** Every row is unfolded, and each key moves the selection. */
function keysInLargeTree(options: BoughOptions): Promise<number> {
  return onScreen({ ...options, model: FANNING_OUT, files: numberFiles(5000) }, async (app, screen) => {
    await timedTask(app, FAN_OUT);
    await screen.press(KEYS.tab, KEYS.home, KEYS.down, KEYS.right);
    await screen.sees(/2 of 10\d{3} /);
    return await keyToPaint(screen, KEYS.down, (count) => `${count + 2} of 10`);
  });
}

/** With the embedded model loaded: first at rest, then kept busy while a task is typed. */
function besideTheModel(options: BoughOptions): Promise<{ idle: number; busy: number }> {
  return onScreen({ ...options, files: starterFiles() }, async (app, screen) => {
    const [task] = starterTasks();
    await timedTask(app, task);
    await sleep(IDLE_MS);
    const before = process.cpuUsage();
    await sleep(IDLE_MS);
    const { user, system } = process.cpuUsage(before);
    for (let count = 0; count < 1000; count++) app.submit(task);
    const busy = await keyToPaint(screen, "z", (count) => `› ${"z".repeat(count)}`);
    return { idle: (user + system) / 1000 / IDLE_MS * 100, busy };
  });
}

/** The same fan-out with and without a screen, turn about. */
async function drawingCost(options: BoughOptions): Promise<number> {
  const settings = { ...options, model: FANNING_OUT, files: numberFiles(1000) };
  const ratios: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const drawn = await onScreen(settings, (app) => timedTask(app, FAN_OUT));
    await using bough = await openBough(settings);
    await sleep(SETTLE_MS);
    const start = performance.now();
    await bough.start(FAN_OUT).result;
    ratios.push(drawn / (performance.now() - start));
  }
  return (median(ratios.slice(1)) - 1) * 100;
}

async function onScreen<Result>(
  options: BoughOptions,
  measure: (app: App, screen: Emulator) => Promise<Result>,
): Promise<Result> {
  const app = await App.open(options);
  const screen = new Emulator(120, 40);
  const shown = screen.show(appScreen(app));
  try {
    await app.workspace.loadModel();
    await screen.sees("Examples");
    await sleep(SETTLE_MS);
    return await measure(app, screen);
  } finally {
    await Promise.allSettled([app.close(), shown]);
  }
}

async function timedTask({ workspace }: App, task: string): Promise<number> {
  const start = performance.now();
  await workspace.submit(task);
  if (workspace.ended?.status !== "done") throw new Error(`The benchmark's task failed: ${workspace.ended?.answer}`);
  return performance.now() - start;
}

/** Each key counts from when it was due, so a thread that is too busy to take it counts too. */
async function keyToPaint(screen: Emulator, key: string, expected: (count: number) => string): Promise<number> {
  const times: number[] = [];
  for (let count = 1; count <= KEYSTROKES; count++) {
    const due = performance.now() + 20;
    await sleep(20);
    let painted = 0;
    screen.onWrite = () => painted = performance.now();
    screen.send(key);
    await screen.sees(expected(count));
    times.push(painted - due);
  }
  return percentile(times, 0.95);
}

function numberFiles(count: number): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`day${index}.txt`, `${index} 7\n`]));
}

function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}
