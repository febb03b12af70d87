import { crc32 } from "node:zlib";
import type { Primitives } from "../../runtime/network/decoder.ts";
import type { Model } from "../../runtime/network/folder.ts";
import { Graph, type Tensor } from "../../runtime/network/graph.ts";
import { bytesOf } from "../../runtime/network/safetensors.ts";
import { openSession } from "../../runtime/network/session.ts";
import { type Shape, tokenTables, weightDims } from "../../runtime/network/shape.ts";
import { noise, seeded } from "./random.ts";

/** A frozen matrix W acts as W + B·A, where A is [rank, inputs] and B is [outputs, rank]. */
function adapterNames(weight: string): [a: string, b: string] {
  return [`${weight}.lora_a`, `${weight}.lora_b`];
}

function matrices(shape: Shape): [string, number[]][] {
  return [...weightDims(shape)].filter(([name, dims]) => dims.length === 2 && !tokenTables(shape).includes(name));
}

/** An adapter for each of the layers' matrices. B is zero, so training starts from the base's behaviour. */
export function createAdapters(shape: Shape, rank: number, seed: number): Map<string, Tensor> {
  const uniform = seeded(seed);
  return new Map(
    matrices(shape).flatMap(([name, [outputs, inputs]]): [string, Tensor][] => {
      const [a, b] = adapterNames(name);
      return [
        [a, { data: noise(uniform, rank * inputs, 1 / Math.sqrt(inputs)), dims: [rank, inputs] }],
        [b, { data: new Float32Array(outputs * rank), dims: [outputs, rank] }],
      ];
    }),
  );
}

/** Tells a base from another model of its shape, such as the same base with adapters merged in. */
export function fingerprint({ shape, weights }: Model): number {
  return crc32(bytesOf(weights.get(matrices(shape)[0][0])!));
}

/** Makes `linear` use a matrix's adapter, where one exists. */
export function adapt(primitives: Primitives, exists: (name: string) => boolean): Primitives {
  const { add, linear } = primitives;
  return {
    ...primitives,
    linear(x, weight): string {
      const [a, b] = adapterNames(weight);
      return exists(a) ? add(linear(x, weight), linear(linear(x, a), b)) : linear(x, weight);
    },
  };
}

/** The layers' matrices with their adapters added in. */
export async function mergeAdapters(
  shape: Shape,
  weights: ReadonlyMap<string, Float32Array>,
  adapters: ReadonlyMap<string, Tensor>,
): Promise<Map<string, Float32Array>> {
  const graph = new Graph();
  graph.output("merged", graph.op("Gemm", ["b", "a", "base"].map((name) => graph.input(name, "float32"))));
  await using session = await openSession(graph);
  const merged = new Map<string, Float32Array>();
  for (const [name, dims] of matrices(shape)) {
    const [a, b] = adapterNames(name).map((adapter) => adapters.get(adapter)!);
    merged.set(name, (await session.run({ a, b, base: { data: weights.get(name)!, dims } })).merged);
  }
  return merged;
}
