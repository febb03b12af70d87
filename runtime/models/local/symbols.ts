/** What a slot holds. The model sees this and the slot's number, in place of the name, number or text itself. */
export const SLOT_KINDS = [
  "file",
  "table",
  "folder",
  "new",
  "files",
  "pattern",
  "text",
  "date",
  "number",
  "numbers",
  "formula",
  "amounts",
  "dates",
  "labels",
  "cell",
  "list",
] as const;
export type SlotKind = typeof SLOT_KINDS[number];

export const SLOT_COUNT = 64;

export const MARKS = {
  earlier: "<earlier>",
  role: "<role>",
  largest: "<largest>",
  leave: "<leave>",
  and: "<and>",
  run: "<run>",
  fault: "<fault>",
  done: "<done>",
  decline: "<decline>",
  end: "<end>",
  quote: "<quote>",
  field: "<field>",
  join: "<join>",
  all: "<all>",
  within: "<within>",
} as const;

/** Ways to make a file pattern, or a folder's path, from a text of the task. */
export const PATTERNS = {
  "<prefix>": (text: string): string => `${text}*`,
  "<suffix>": (text: string): string => /\.\w+$/.test(text) ? `*${text}` : `*${text}.*`,
  "<infix>": (text: string): string => `*${text}*`,
  "<extension>": (text: string): string => `*.${text.replace(/^\./, "")}`,
  "<into>": (text: string): string => text.replace(/\/?$/, "/"),
} as const;
export type PatternMark = keyof typeof PATTERNS;

export const REASONS = ["unsupported", "condition", "failed"] as const;
export type Reason = typeof REASONS[number];

/** All that a call may hold besides what comes from the task or a result. */
export const NUMBER_CONSTANTS: readonly string[] = ["0", "1", "2", "3", "4", "100", "-1", "-2", "-3"];
export const TEXT_CONSTANTS: readonly string[] = ["month", "year"];
export const FUNCTIONS: readonly string[] = "sum mean median stdev min max count round abs sqrt largest smallest"
  .split(" ");
export const FORMULA_WORDS: readonly string[] = [..."+-*/^%(),", "mod", ...FUNCTIONS, ...NUMBER_CONSTANTS];
/** The words in which the built-in agent writes a subagent's task. */
export const TASK_WORDS: readonly string[] = ("the of in to into with and where by top bottom times numbers rows " +
  "lines filled last first from containing files equals not contains above below least most at during month year " +
  "read find append copy move delete replace overwrite factor").split(" ");

export function slotSymbol(index: number): string {
  return `<${index % SLOT_COUNT}>`;
}

/** The symbols that the embedded model's tokenizer keeps as one token each. */
export const SPECIAL_SYMBOLS: readonly string[] = [
  ...Object.values(MARKS),
  ...Object.keys(PATTERNS),
  ...SLOT_KINDS.map((kind) => `<${kind}>`),
  ...Array.from({ length: SLOT_COUNT }, (_, index) => slotSymbol(index)),
];
