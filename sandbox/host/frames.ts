// Messages over a pipe: each is its length, in four bytes, and then its structured clone.
import { Buffer } from "node:buffer";
import { deserialize, serialize } from "node:v8";
import type { Message } from "./channel.ts";

const HEADER_BYTES = 4;

export function frameOf(message: Message): Uint8Array {
  const body = serialize(message);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(body.length);
  return Buffer.concat([header, body]);
}

export async function* messagesOf(pipe: AsyncIterable<Uint8Array>): AsyncIterable<Message> {
  let chunks: Uint8Array[] = [];
  let held = 0;
  let needed = HEADER_BYTES;
  for await (const chunk of pipe) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    let bytes = Buffer.concat(chunks);
    while (bytes.length >= (needed = HEADER_BYTES + (bytes.length < HEADER_BYTES ? 0 : bytes.readUInt32BE()))) {
      yield deserialize(bytes.subarray(HEADER_BYTES, needed));
      bytes = bytes.subarray(needed);
    }
    chunks = [bytes];
    held = bytes.length;
  }
}
