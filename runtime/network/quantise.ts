import type { Graph, Value } from "./graph.ts";

/** How many weights along a row share a scale. */
export const BLOCK = 32;

export interface Quantised {
  readonly values: Int8Array;
  /** One for each block: a weight is its value times this. */
  readonly scales: Float32Array;
}

/** Rounds weights, whose count is a multiple of `BLOCK`, to 8 bits. */
export function quantise(weights: Float32Array): Quantised {
  const values = new Int8Array(weights.length);
  const scales = new Float32Array(weights.length / BLOCK);
  for (let block = 0, start = 0; block < scales.length; block++, start += BLOCK) {
    let largest = 0;
    for (let i = start; i < start + BLOCK; i++) largest = Math.max(largest, Math.abs(weights[i]));
    scales[block] = largest / 127;
    const inverse = largest === 0 ? 0 : 127 / largest;
    // Truncating a positive number rounds it down, and is far quicker than Math.round.
    for (let i = start; i < start + BLOCK; i++) values[i] = (weights[i] * inverse + 128.5 | 0) - 128;
  }
  return { values, scales };
}

export function isQuantisable(dims: readonly number[]): boolean {
  return dims.length === 2 && dims[1] % BLOCK === 0;
}

/**
 * x · weightsᵀ in 8-bit arithmetic. Activations are rounded block by block too, so one large value spoils neither its
 * own token nor another sequence of the batch.
 */
export function quantisedLinear(
  graph: Graph,
  x: Value,
  name: string,
  weights: Float32Array,
  [outputs, inputs]: readonly number[],
): Value {
  const { values, scales } = quantise(weights);
  // The operator reads bytes that are offset by 128.
  const words = new Uint32Array(values.buffer);
  for (let i = 0; i < words.length; i++) words[i] ^= 0x80808080;
  return graph.op("com.microsoft:MatMulNBits", [
    x,
    graph.constant(name, new Uint8Array(values.buffer), [outputs, inputs / BLOCK, BLOCK]),
    graph.constant(`${name}.scales`, scales, [outputs, inputs / BLOCK]),
  ], { K: inputs, N: outputs, bits: 8, block_size: BLOCK, accuracy_level: 4 });
}
