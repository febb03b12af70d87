import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { SandboxError } from "../fault.ts";

export interface ByteSource {
  readonly path: string;
  readonly size: number;
  /** Starts from the first byte each time that it is called. */
  chunks(): AsyncIterable<Uint8Array>;
}

const LINE_LIMIT = 16_000_000;
const HEAD_LENGTH = 256 * 1024;
// Small pieces die young, which keeps the heap flat.
const PIECE_BYTES = 64 * 1024;
const WORKBOOK = /\.(xls[xmb]?|ods|numbers)$/i;

export function textSource(path: string, text: string): ByteSource {
  const bytes = new TextEncoder().encode(text);
  return {
    path,
    size: bytes.length,
    async *chunks(): AsyncIterable<Uint8Array> {
      yield bytes;
    },
  };
}

/** UTF-8, or what a byte-order mark in the first chunk says. A byte that does not decode becomes U+FFFD. */
export async function* decodeText(source: ByteSource): AsyncIterable<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of source.chunks()) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const isFirst = !decoder;
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
      const text = decoder.decode(chunk.subarray(at, at + PIECE_BYTES), { stream: true });
      if (text.includes("\0") || (isFirst && text.startsWith("%PDF-"))) throw notText(source.path);
      if (text) yield text;
    }
  }
  const rest = decoder?.decode();
  if (rest) yield rest;
}

function notText(path: string): SandboxError {
  const cause = WORKBOOK.test(path) ? "is a workbook: save it as CSV first" : "is a binary file, not text";
  return new SandboxError("UnreadableFileError", `${path} ${cause}`);
}

/** The text in blocks of whole lines, each line ended by `\n` whatever the file uses. */
async function* lineBlocks(source: ByteSource): AsyncIterable<string> {
  let pending = "";
  let afterReturn = false;
  for await (let text of decodeText(source)) {
    if (afterReturn && text.startsWith("\n")) text = text.slice(1);
    afterReturn = text.endsWith("\r");
    if (text.includes("\r")) text = text.replace(/\r\n?/g, "\n");
    const end = text.lastIndexOf("\n") + 1;
    if (end > 0) {
      yield pending + text.slice(0, end);
      pending = "";
    }
    pending += text.slice(end);
    if (pending.length > LINE_LIMIT) {
      throw new SandboxError("LimitExceededError", `${source.path} has a line of over ${LINE_LIMIT} characters`);
    }
  }
  if (pending) yield `${pending}\n`;
}

/** A text file whose start has been read, so that a small one is never read twice. */
export interface TextFile {
  readonly path: string;
  readonly head: string;
  blocks(): AsyncIterable<string> | Iterable<string>;
}

export async function openText(source: ByteSource): Promise<TextFile> {
  const { path } = source;
  let head = "";
  for await (const block of lineBlocks(source)) {
    if (head.length >= HEAD_LENGTH) return { path, head, blocks: () => lineBlocks(source) };
    head += block;
  }
  return { path, head, blocks: () => [head] };
}

/** Visits each line of a block; returns the number of the line after it. */
export function eachLine(block: string, first: number, visit: (text: string, line: number) => void): number {
  let line = first;
  for (let at = 0, end; (end = block.indexOf("\n", at)) >= 0; at = end + 1) visit(block.slice(at, end), line++);
  return line;
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) count++;
  return count;
}

export function isCsvName(path: string): boolean {
  return /\.(csv|tsv|tab)$/i.test(path);
}
