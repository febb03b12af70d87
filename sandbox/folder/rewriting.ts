// Edits and appends work on bytes, held one a character in "latin1" strings, so that what they do not touch, whether
// it decodes or not, stays as it was.
import { Buffer, isAscii } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { decodeText } from "../data/mod.ts";
import { SandboxError } from "../fault.ts";
import type { OpenFile } from "./files.ts";
import { type Bytes, collect } from "./store.ts";

const ENCODINGS = {
  "utf-8": { unit: 1, encode: (text: string): Buffer => Buffer.from(text) },
  "utf-16le": { unit: 2, encode: (text: string): Buffer => Buffer.from(text, "utf16le") },
  "utf-16be": { unit: 2, encode: (text: string): Buffer => Buffer.from(text, "utf16le").swap16() },
};

/** A long replacement of a short text can make a chunk's output far larger than the chunk. */
const FLUSH_LENGTH = 1024 * 1024;

/** How a file spells its text. */
interface Style {
  readonly markLength: number;
  /** Bytes in a code unit. */
  readonly unit: number;
  readonly lineEnd: string;
  /** Gives a latin1 string. */
  encode(text: string): string;
}

export async function edited(file: OpenFile, find: string, replace: string): Promise<Bytes> {
  if (find === "") throw new SandboxError("InvalidArgumentsError", "The text to find is empty");
  const style = await styleOf(file);
  await checkEncodable(file, style, replace);
  const [cr, lf] = [style.encode("\r"), style.encode("\n")];
  const source = find.split(/\r?\n/).map((line) => escape(style.encode(line))).join(`(?:${escape(cr)})?${escape(lf)}`);
  const longest = style.encode(withLineEnds(find, "\r\n")).length;
  // In a file of mixed line ends, a replacement takes those of the text that it replaces.
  const [withCrlf, withLf] = ["\r\n", "\n"].map((lineEnd) => style.encode(withLineEnds(replace, lineEnd)));
  const usesCrlf = (match: string): boolean => find.includes("\n") ? match.includes(cr + lf) : style.lineEnd !== "\n";

  return async function* (): AsyncIterable<Uint8Array> {
    const pattern = new RegExp(source, "g");
    let found = false;
    let pending = "";
    /** Rewrites the matches that start before `end`. The rest waits for the next chunk. */
    function* flush(end: number): Iterable<Uint8Array> {
      let output = "";
      let position = pattern.lastIndex = 0;
      for (let match; (match = pattern.exec(pending)) && match.index < end;) {
        if (match.index % style.unit !== 0) {
          pattern.lastIndex = match.index + 1;
          continue;
        }
        found = true;
        output += pending.slice(position, match.index) + (usesCrlf(match[0]) ? withCrlf : withLf);
        position = pattern.lastIndex;
        if (output.length > FLUSH_LENGTH) {
          yield fromLatin1(output);
          output = "";
        }
      }
      const done = Math.max(position, end);
      yield fromLatin1(output + pending.slice(position, done));
      pending = pending.slice(done);
    }

    yield* file.chunks(0, style.markLength);
    for await (const chunk of file.chunks(style.markLength)) {
      pending += toLatin1(chunk);
      yield* flush(pending.length - pending.length % style.unit - longest);
    }
    yield* flush(pending.length);
    if (!found) throw new SandboxError("NoMatchError", `${file.path} does not contain ${quote(find)}`);
  };
}

export async function appended(file: OpenFile, content: string | OpenFile): Promise<Bytes> {
  const style = await styleOf(file);
  const addition = await additionOf(file, style, content);
  const lf = style.encode("\n");
  const finished = file.size === style.markLength ||
    toLatin1(await bytesAt(file, file.size - lf.length, file.size)) === lf;
  const startsLine = typeof content === "string" && /^\r?\n/.test(content);
  return async function* (): AsyncIterable<Uint8Array> {
    yield* file.chunks();
    if (!finished && !startsLine) yield fromLatin1(style.encode(style.lineEnd));
    for await (const text of addition()) yield fromLatin1(text);
  };
}

/** The content in the file's style, as latin1 strings. */
async function additionOf(
  file: OpenFile,
  style: Style,
  content: string | OpenFile,
): Promise<() => AsyncIterable<string> | Iterable<string>> {
  if (typeof content === "string") {
    await checkEncodable(file, style, content);
    return () => [style.encode(withLineEnds(content, style.lineEnd))];
  }
  const own = await styleOf(content);
  if (own.unit === 1 && style.unit === 1) {
    await checkSameAccents(file, style, content, own);
    return async function* (): AsyncIterable<string> {
      yield* convertLineEnds(latin1Chunks(content.chunks(own.markLength)), style.lineEnd);
    };
  }
  return async function* (): AsyncIterable<string> {
    for await (const text of convertLineEnds(decodeText(content), style.lineEnd)) {
      if (text.includes("\ufffd")) throw notUnicode(content.path);
      yield style.encode(text);
    }
  };
}

async function styleOf(file: OpenFile): Promise<Style> {
  let lineEnd = "\n";
  let previous = "";
  // Decoding also refuses a binary file.
  for await (const chunk of decodeText(file)) {
    const end = chunk.indexOf("\n");
    if (end >= 0) {
      if ((end === 0 ? previous.at(-1) : chunk[end - 1]) === "\r") lineEnd = "\r\n";
      break;
    }
    previous = chunk;
  }
  const marked = getBOMEncoding(await bytesAt(file, 0, Math.min(3, file.size)));
  const { unit, encode } = ENCODINGS[marked ?? "utf-8"];
  const markLength = marked ? encode("\ufeff").length : 0;
  return { markLength, unit, lineEnd, encode: (text) => encode(text).toString("latin1") };
}

/** UTF-8 put into a file of some older encoding would leave it right in neither. */
async function checkEncodable(file: OpenFile, style: Style, text: string): Promise<void> {
  if (style.markLength > 0 || /^\p{ASCII}*$/u.test(text)) return;
  if (await hasUndecoded(file)) throw notUnicode(file.path);
}

/** Two files are joined as bytes, which is right unless one has its accents in UTF-8 and the other does not. */
async function checkSameAccents(file: OpenFile, style: Style, content: OpenFile, own: Style): Promise<void> {
  if (await isAllAscii(content.chunks(own.markLength)) || await isAllAscii(file.chunks())) return;
  const isOlder = style.markLength === 0 && await hasUndecoded(file);
  const addsOlder = own.markLength === 0 && await hasUndecoded(content);
  if (isOlder !== addsOlder) throw notUnicode(isOlder ? file.path : content.path);
}

async function isAllAscii(chunks: AsyncIterable<Uint8Array>): Promise<boolean> {
  for await (const chunk of chunks) if (!isAscii(chunk)) return false;
  return true;
}

async function hasUndecoded(file: OpenFile): Promise<boolean> {
  for await (const chunk of decodeText(file)) if (chunk.includes("\ufffd")) return true;
  return false;
}

function notUnicode(path: string): SandboxError {
  return new SandboxError("UnreadableFileError", `${path} is not UTF-8, so accents would be damaged: save it as UTF-8`);
}

async function* convertLineEnds(chunks: AsyncIterable<string>, lineEnd: string): AsyncIterable<string> {
  let held = "";
  for await (const chunk of chunks) {
    const text = held + chunk;
    held = text.endsWith("\r") ? "\r" : "";
    yield withLineEnds(text.slice(0, text.length - held.length), lineEnd);
  }
  yield held;
}

function withLineEnds(text: string, lineEnd: string): string {
  return text.replace(/\r?\n/g, lineEnd);
}

async function* latin1Chunks(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  for await (const chunk of chunks) yield toLatin1(chunk);
}

function bytesAt(file: OpenFile, start: number, end: number): Promise<Uint8Array> {
  return collect(file.chunks(start, end), end - start);
}

function toLatin1(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

function fromLatin1(text: string): Uint8Array {
  return Buffer.from(text, "latin1");
}

function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
