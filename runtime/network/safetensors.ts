import * as v from "valibot";
import { parseJson } from "./files.ts";

const BYTES = { F32: 4, F16: 2, BF16: 2 } as const;
const Size = v.pipe(v.number(), v.integer(), v.minValue(0));
const Header = v.objectWithRest(
  { __metadata__: v.optional(v.record(v.string(), v.string())) },
  v.object({ dtype: v.picklist(["F32", "F16", "BF16"]), shape: v.array(Size), data_offsets: v.tuple([Size, Size]) }),
);

/** A tensor as it lies in the file. */
export interface StoredTensor {
  readonly type: keyof typeof BYTES;
  readonly dims: readonly number[];
  readonly bytes: Uint8Array;
}

export interface Safetensors {
  readonly tensors: ReadonlyMap<string, StoredTensor>;
  readonly metadata: Readonly<Record<string, string>>;
}

export function sizeOf(dims: readonly number[]): number {
  return dims.reduce((size, dim) => size * dim, 1);
}

export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export function store(values: Float32Array, dims: readonly number[], type: "F32" | "F16"): StoredTensor {
  return { type, dims, bytes: bytesOf(type === "F16" ? new Float16Array(values) : values) };
}

/** A copy of some or all of a tensor's values. */
export function floatsOf(tensor: StoredTensor, start = 0, length = sizeOf(tensor.dims)): Float32Array {
  const { buffer, byteOffset } = tensor.bytes;
  const offset = byteOffset + start * BYTES[tensor.type];
  if (tensor.type === "F32") return new Float32Array(buffer, offset, length).slice();
  if (tensor.type === "F16") return new Float32Array(new Float16Array(buffer, offset, length));
  const bits = new Uint32Array(new Uint16Array(buffer, offset, length));
  for (let i = 0; i < length; i++) bits[i] <<= 16;
  return new Float32Array(bits.buffer);
}

async function checksum(data: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", data)).toHex();
}

/** Checks the layout, and the checksum too where the file has one, as Bough's own do. */
export async function decodeSafetensors(file: Uint8Array<ArrayBuffer>): Promise<Safetensors> {
  const start = file.length < 8 ? Infinity : 8 + Number(new DataView(file.buffer).getBigUint64(file.byteOffset, true));
  if (start > file.length) throw new Error("it is cut short, or is not a safetensors file");
  const { __metadata__: metadata = {}, ...entries } = parseJson(Header, file.subarray(8, start));
  // Typed arrays need aligned offsets, which older writers did not keep.
  const data = (file.byteOffset + start) % 4 === 0 ? file.subarray(start) : file.slice(start);
  const tensors = new Map<string, StoredTensor>();
  for (const [name, { dtype, shape, data_offsets: [from, to] }] of Object.entries(entries)) {
    if (to > data.length) throw new Error(`it is cut short, within ${name}`);
    if (to - from !== sizeOf(shape) * BYTES[dtype]) throw new Error(`it is damaged: ${name} has the wrong length`);
    tensors.set(name, { type: dtype, dims: shape, bytes: data.subarray(from, to) });
  }
  if (metadata.sha256 !== undefined && metadata.sha256 !== await checksum(data)) {
    throw new Error("it is damaged: its checksum does not match");
  }
  return { tensors, metadata };
}

export async function encodeSafetensors({ tensors, metadata }: Safetensors): Promise<Uint8Array> {
  const data = new Uint8Array(tensors.values().reduce((length, { bytes }) => length + bytes.length, 0));
  const header: Record<string, unknown> = {};
  let offset = 0;
  for (const [name, { type, dims, bytes }] of tensors) {
    data.set(bytes, offset);
    header[name] = { dtype: type, shape: dims, data_offsets: [offset, offset += bytes.length] };
  }
  header.__metadata__ = { ...metadata, sha256: await checksum(data) };
  const text = new TextEncoder().encode(JSON.stringify(header));
  const padded = Math.ceil(text.length / 8) * 8;
  const file = new Uint8Array(8 + padded + data.length).fill(0x20, 8, 8 + padded);
  new DataView(file.buffer).setBigUint64(0, BigInt(padded), true);
  file.set(text, 8);
  file.set(data, 8 + padded);
  return file;
}
