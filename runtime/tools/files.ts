import { append, edit, write } from "./files/writing.ts";
import { list, read, search } from "./files/reading.ts";
import { copy, move, remove } from "./files/arranging.ts";
import type { Tool } from "./tool.ts";

export const FILE_TOOLS: readonly Tool[] = [read, write, append, edit, copy, move, remove, list, search];
