import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "./options.ts";

const COLUMNS: Record<string, (progress: Progress) => number | string | undefined> = {
  step: ({ step }) => step,
  minutes: ({ minutes }) => minutes.toFixed(3),
  examples: ({ examples }) => examples,
  loss: ({ loss }) => loss?.toPrecision(4),
  held_out_loss: ({ heldOutLoss }) => heldOutLoss?.toPrecision(4),
  gradient_norm: ({ gradientNorm }) => gradientNorm?.toPrecision(3),
  pace: ({ pace }) => pace.toFixed(3),
  tokens_per_second: ({ tokensPerSecond }) => Math.round(tokensPerSecond),
};

/** Starts log.csv, or on resuming cuts it back to the checkpoint's step, and gives a function that adds a row. */
export async function openLog(folder: string, fromStep: number): Promise<(progress: Progress) => Promise<void>> {
  const path = join(folder, "log.csv");
  const earlier = fromStep > 0 && existsSync(path) ? (await Deno.readTextFile(path)).split("\n") : [];
  const kept = earlier.filter((row) => parseInt(row) < fromStep);
  await Deno.mkdir(folder, { recursive: true });
  await Deno.writeTextFile(path, `${[Object.keys(COLUMNS).join(), ...kept].join("\n")}\n`);
  return (progress) =>
    Deno.writeTextFile(path, `${Object.values(COLUMNS).map((cell) => cell(progress)).join()}\n`, { append: true });
}
