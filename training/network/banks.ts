import type { Model } from "../../runtime/network/folder.ts";
import type { Tensor } from "../../runtime/network/graph.ts";
import { sizeOf } from "../../runtime/network/safetensors.ts";
import { type LayerPart, tokenTables, weightDims, weightName } from "../../runtime/network/shape.ts";
import { createAdapters } from "./lora.ts";
import type { Stack } from "./optimisers.ts";

/** Weights that one optimiser updates together, laid end to end, so that a step takes a few large operations. */
export type Bank =
  & {
    readonly name: string;
    readonly members: ReadonlyMap<string, readonly number[]>;
    /** The weights, then the optimiser's moments. */
    state: Float32Array[];
  }
  & (
    | { readonly kind: "matrices"; readonly stack: Stack }
    | { readonly kind: "norms" | "adapters" }
    /** A step reads and writes only the rows of its own batch. */
    | { readonly kind: "embeddings" }
  );

/** Matrices that read the same input are one matrix to Muon. */
const GROUPS: readonly (readonly LayerPart[])[] = [["query", "key", "value"], ["output"], ["gate", "up"], ["down"]];

function packed(tensors: ReadonlyMap<string, Tensor>, moments: number): Pick<Bank, "members" | "state"> {
  const weights = new Float32Array(tensors.values().reduce((size, { data }) => size + data.length, 0));
  let offset = 0;
  for (const { data } of tensors.values()) {
    weights.set(data as Float32Array, offset);
    offset += data.length;
  }
  return {
    members: new Map(tensors.entries().map(([name, { dims }]) => [name, dims])),
    state: [weights, ...Array.from({ length: moments }, () => new Float32Array(weights.length))],
  };
}

/** What is trained: every weight, or with LoRA only the adapters and the token tables. */
export function createBanks(model: Model, lora?: { rank: number; seed: number }): Bank[] {
  const { shape, weights } = model;
  const dims = weightDims(shape);
  const named = (names: string[]): Map<string, Tensor> =>
    new Map(names.map((name) => [name, { data: weights.get(name)!, dims: dims.get(name)! }]));
  const tables = tokenTables(shape).map((name): Bank => ({ kind: "embeddings", name, ...packed(named([name]), 2) }));
  if (lora) {
    return [...tables, { kind: "adapters", name: "lora", ...packed(createAdapters(shape, lora.rank, lora.seed), 2) }];
  }
  const gains = [...dims.keys()].filter((name) => dims.get(name)!.length === 1);
  const matrices = GROUPS.map((parts): Bank => {
    const names = Array.from({ length: shape.layers }, (_, layer) => parts.map((part) => weightName(layer, part)));
    const sizes = names[0].map((name) => dims.get(name)!);
    const stack = { count: shape.layers, rows: sizes.reduce((sum, [rows]) => sum + rows, 0), columns: sizes[0][1] };
    return { kind: "matrices", name: parts.join("_"), stack, ...packed(named(names.flat()), 1) };
  });
  return [...tables, { kind: "norms", name: "norms", ...packed(named(gains), 2) }, ...matrices];
}

/** Views of a bank's weights, by name. */
export function unpacked({ members, state: [weights] }: Bank): Map<string, Tensor & { data: Float32Array }> {
  let offset = 0;
  return new Map(
    members.entries().map(([name, dims]) => [name, { data: weights.subarray(offset, offset += sizeOf(dims)), dims }]),
  );
}

/** The name of one part of a bank's state, in the graph and in a checkpoint. */
export function stateName(bank: Bank, part: number): string {
  return `${bank.name}.state_${part}`;
}
