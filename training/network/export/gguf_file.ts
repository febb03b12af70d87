import { Buffer } from "node:buffer";
import { BLOCK, quantise } from "../../../runtime/network/quantise.ts";
import { bytesOf } from "../../../runtime/network/safetensors.ts";

const VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, boolean: 7, string: 8, array: 9 } as const;

/** A bare number is a whole one. */
export type GgufValue = string | boolean | number | { readonly float: number } | readonly string[] | Int32Array;

export interface GgufTensor {
  readonly type: keyof typeof TENSOR_TYPES;
  /** Outermost first, as everywhere else in Bough. */
  readonly dims: readonly number[];
  readonly values: Float32Array;
}

/** Each block is a 16-bit scale and then its bytes. */
function q8Blocks(weights: Float32Array): Uint8Array {
  const { values, scales } = quantise(weights);
  const blocks = new Uint8Array(scales.length * (2 + BLOCK));
  const view = new DataView(blocks.buffer);
  scales.forEach((scale, block) => {
    view.setFloat16(block * (2 + BLOCK), scale, true);
    blocks.set(values.subarray(block * BLOCK, (block + 1) * BLOCK), block * (2 + BLOCK) + 2);
  });
  return blocks;
}

const TENSOR_TYPES = {
  F32: { code: 0, encode: bytesOf },
  F16: { code: 1, encode: (values: Float32Array): Uint8Array => bytesOf(new Float16Array(values)) },
  Q8_0: { code: 8, encode: q8Blocks },
} as const;

const uint32 = (value: number): Uint8Array => bytesOf(Uint32Array.of(value));
const uint64 = (value: number): Uint8Array => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value: string): Uint8Array[] => [uint64(Buffer.byteLength(value)), Buffer.from(value)];

function typed(value: GgufValue): Uint8Array[] {
  if (typeof value === "string") return [uint32(VALUE_TYPES.string), ...text(value)];
  if (typeof value === "boolean") return [uint32(VALUE_TYPES.boolean), Uint8Array.of(Number(value))];
  if (typeof value === "number") return [uint32(VALUE_TYPES.uint32), uint32(value)];
  if ("float" in value) return [uint32(VALUE_TYPES.float32), bytesOf(Float32Array.of(value.float))];
  const [type, items] = value instanceof Int32Array
    ? [VALUE_TYPES.int32, [bytesOf(value)]]
    : [VALUE_TYPES.string, value.flatMap(text)];
  return [uint32(VALUE_TYPES.array), uint32(type), uint64(value.length), ...items];
}

function aligned(bytes: Uint8Array): Uint8Array {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}

/** A file in llama.cpp's format: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md */
export function encodeGguf(
  metadata: Readonly<Record<string, GgufValue>>,
  tensors: ReadonlyMap<string, GgufTensor>,
): Uint8Array {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), uint32(VERSION), uint64(tensors.size), uint64(entries.length)]
    .concat(entries.flatMap(([key, value]) => [...text(key), ...typed(value)]));
  let offset = 0;
  const data = [...tensors].map(([name, { type, dims, values }]) => {
    const { code, encode } = TENSOR_TYPES[type];
    header.push(...text(name), uint32(dims.length), ...dims.toReversed().map(uint64), uint32(code), uint64(offset));
    const bytes = aligned(encode(values));
    offset += bytes.length;
    return bytes;
  });
  return Buffer.concat([aligned(Buffer.concat(header)), ...data]);
}
