import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../../training/tasks/random.ts";
import { findPython } from "../peers/mod.ts";
import { type Program, runBough, runProgram } from "../programs.ts";
import { atMost, type PeerFigure } from "../result.ts";
import { type Measurements, median, type Rig, withCommas, wrongAmong } from "../rig.ts";

const TASK = "add up the amount column in sales.csv";
const REGIONS = ["north", "south", "east", "west"];
const BLOCK_ROWS = 10_000;
/** How much more memory still counts as no more: a garbage collector's timing varies. */
const MEMORY_SLACK = 1.1;

const AWK = 'NR > 1 { total += $5 } END { printf "%.2f", total }';
const PYTHON = `
import csv, sys
from decimal import Decimal
with open(sys.argv[1], newline="") as file:
    rows = csv.reader(file)
    column = next(rows).index("amount")
    print(sum(Decimal(row[column]) for row in rows))`;

export async function* table(rig: Rig): Measurements {
  const dir = rig.folder("table");
  const path = join(dir, "sales.csv");
  const peers = {
    "awk (floating point, no quoted cells)": { command: "awk", args: ["-F,", AWK, path] },
    "Python (csv, Decimal)": { command: findPython(), args: ["-c", PYTHON, path] },
  };
  const grow = growingTable(path);
  let most = { seconds: 2, megabytes: 400 };
  for (const [rows, rounds] of [[rig.size(1_000_000, 20_000), 3], [rig.size(5_000_000, 100_000), 1]]) {
    const total = grow(rows);
    const runs = await rig.rounds(rounds, () => runBough(rig, "run", TASK, "--dir", dir, "--value"));
    const wrong = wrongAmong(runs.map(({ said }) => said), String(total));
    const seconds = median(runs.map(({ seconds }) => seconds));
    const megabytes = Math.max(...runs.map(({ megabytes }) => megabytes));
    const name = `Sum of ${withCommas(rows)} rows, whole process`;
    for (const [peerName, program] of Object.entries(peers)) {
      const peer = { name: peerName, ...await timePeer(rig, program, rounds, total) };
      yield { name, value: seconds, unit: "s", target: atMost(most.seconds), peer, wrong };
    }
    yield { name: `${name}, peak memory`, value: megabytes, unit: "MB", target: atMost(most.megabytes), wrong };
    most = { seconds: Number((5 * seconds).toPrecision(3)), megabytes: Math.round(MEMORY_SLACK * megabytes) };
  }
}

/** Gives a function that adds rows until there are so many, and gives the total of their amounts. */
function growingTable(path: string): (rows: number) => number {
  const random = new Random(1);
  let [written, cents] = [0, 0];
  const row = (): string => {
    const amount = random.integer(1, 99_999);
    cents += amount;
    const date = `2024-0${random.integer(1, 9)}-${random.integer(10, 28)}`;
    return `${++written},${date},${random.pick(REGIONS)},item ${random.integer(1, 9999)},${
      (amount / 100).toFixed(2)
    }\n`;
  };
  appendFileSync(path, "id,date,region,product,amount\n");
  return (rows) => {
    while (written < rows) appendFileSync(path, Array.from({ length: BLOCK_ROWS }, row).join(""));
    return cents / 100;
  };
}

async function timePeer(rig: Rig, program: Program, rounds: number, total: number): Promise<Omit<PeerFigure, "name">> {
  try {
    const runs = await rig.rounds(rounds, () => runProgram(rig, program));
    const miss = runs.find(({ output }) => !(Math.abs(Number(output) - total) < 1));
    if (miss) return { skipped: `${program.command} did not give the total: ${miss.errors || miss.output}` };
    return { value: median(runs.map(({ seconds }) => seconds)) };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return { skipped: `${program.command} is not installed` };
    throw error;
  }
}
