import { type Decoder, NetworkWriter } from "../../../runtime/models/local/decoder.ts";
import type { Encoder } from "../../../runtime/models/local/encoder.ts";
import type { Network } from "../../../runtime/network/mod.ts";
import type { Choices } from "./recording.ts";

/** For each choice of a run, the tokens that come since the one before. */
export type Passes = readonly (readonly number[])[];

export function passesOf(run: Choices, encoder: Encoder): Passes {
  return run.map(({ given }, index) =>
    [...index > 0 ? [run[index - 1].chosen] : [], ...given].flatMap((symbol) => encoder.encode(symbol))
  );
}

/** Takes the decoder through each task's runs. It scores every choice, and then takes the recorded one. */
export async function replay(decoder: Decoder, tasks: readonly (readonly Choices[])[], atOnce: number): Promise<void> {
  async function replayRun(run: Choices): Promise<void> {
    const writer = new NetworkWriter(decoder);
    for (const { given, chosen } of run) {
      writer.read(given);
      await writer.choose([chosen]);
    }
    writer.close();
  }
  const queue = tasks.values();
  await Promise.all(Array.from({ length: atOnce }, async () => {
    for (const [top, ...subagents] of queue) {
      await replayRun(top);
      await Promise.all(subagents.map(replayRun));
    }
  }));
}

/** Straight through the network, with nothing remembered or guessed: the likeliest candidate after each pass. */
export async function picksOf(network: Network, passes: Passes, candidates: readonly number[]): Promise<number[]> {
  const sequence = network.open();
  const picks: number[] = [];
  for (const tokens of passes) {
    const logits = await sequence.extend(tokens, candidates);
    picks.push(candidates[logits.reduce((best, logit, index) => logit > logits[best] ? index : best, 0)]);
  }
  sequence.close();
  return picks;
}
