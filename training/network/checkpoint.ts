import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { formatVersion, readModelFile, writeModelFile } from "../../runtime/network/files.ts";
import { decodeSafetensors, encodeSafetensors, floatsOf, store } from "../../runtime/network/safetensors.ts";
import { type Bank, stateName } from "./banks.ts";

const FILE = "checkpoint.safetensors";
const FORMAT = 1;
const Saved = v.object({
  format: formatVersion(FORMAT),
  steps: v.number(),
  examples: v.number(),
  tokens: v.number(),
  seconds: v.number(),
  /** The fingerprint of the frozen base, where there are adapters. */
  base: v.optional(v.number()),
});

/** How far a training run has come. */
export type Tally = Omit<v.InferOutput<typeof Saved>, "format">;

/** Keeps what a run needs to go on: the trained weights at full precision, and the optimisers' moments. */
export async function saveCheckpoint(folder: string, banks: readonly Bank[], tally: Tally): Promise<void> {
  const tensors = new Map(
    banks.flatMap((bank) => bank.state.map((data, part) => [stateName(bank, part), store(data, [data.length], "F32")])),
  );
  const metadata = { run: JSON.stringify({ ...tally, format: FORMAT }) };
  await writeModelFile(folder, FILE, await encodeSafetensors({ tensors, metadata }));
}

/** Puts a checkpoint's state into the banks. */
export function restoreCheckpoint(folder: string, banks: readonly Bank[], base?: number): Promise<Tally> {
  return readModelFile(folder, FILE, async (file) => {
    const { tensors, metadata } = await decodeSafetensors(file);
    const { format: _, ...tally } = v.parse(Saved, JSON.parse(metadata.run));
    for (const bank of banks) {
      bank.state = bank.state.map(({ length }, part) => {
        const tensor = tensors.get(stateName(bank, part));
        if (tensor?.dims[0] !== length) {
          throw new Error("it was made for a model of another shape, or another LoRA rank");
        }
        return floatsOf(tensor);
      });
    }
    if (tally.base !== base) throw new Error("its adapters were trained on another base model");
    return tally;
  });
}

export async function removeCheckpoint(folder: string): Promise<void> {
  await rm(join(folder, FILE), { force: true });
}
