import { ANY_CURRENCY, CURRENCY, parseAmount, parsePlain } from "../cells/amounts.ts";
import { DAY, MONTH, TIME, YEAR } from "../cells/dates.ts";
import { narrowed } from "../names.ts";

/** A line of a file that is not a table. */
export interface Line {
  /** The words beside the numbers. */
  readonly label: string;
  readonly numbers: readonly string[];
  readonly date?: string;
  /** A word that starts like a number and is not one, such as `5k` or `10-12`. */
  readonly unread?: string;
  /** A count of things beside a sum of money, which is not among the numbers. */
  readonly quantity?: string;
}

function standingAlone(forms: readonly string[]): RegExp {
  return new RegExp(String.raw`(?<![\p{L}\d]|\d[.,](?!\d{4}-))(?:${forms.join("|")})(?![\p{L}\d]|\.\d)`, "giu");
}

const DATE = standingAlone([
  String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?(?:T${TIME})?`,
  String.raw`\d\d?(?<mark>[-/.])\d\d?\k<mark>(?:\d{4}|\d\d)`,
  String.raw`${YEAR}-(?:0\d|1[0-2])|\d\d?/${YEAR}`,
  String.raw`(?:${DAY}[-–])?${DAY}\.?[-/ ](?:of )?${MONTH},?[-/ ]${YEAR}|${DAY}-${MONTH}-\d\d`,
  String.raw`${MONTH} ${DAY},? ${YEAR}`,
]);
// `March 12` is a date in `March 12 rent 950`, and a label with its amount when it is alone.
const SHORT_DATE = standingAlone([`${DAY} ${MONTH}`, `${MONTH} (?:${YEAR}|${DAY})`]);
export const NUMBERED_NAME =
  /\b(?:week|day|month|year|quarter|room|flat|item|invoice|order|page|chapter|no\.?) \d+(?![.,]?\d)/i;
const TIME_OF_DAY = standingAlone([TIME]);
// The comma of `March 3, 2024` separates nothing.
const QUOTED_OR_COMMA = new RegExp(`("[^"]*")|,(?!(?<=${MONTH} ${DAY},) ${YEAR})`, "gi");
const LIST_MARKER = /^\s*(?:\d{1,3}[.)]|[-*•])\s+(?=\S)/;
const LABEL_THEN_NUMBERS = /^([^:=\t]*)[:=\t]([^\p{L}]*)$/u;
const CURRENCY_AFTER = new RegExp(String.raw`(?<=[\d)]) (${CURRENCY}|%)(?![\p{L}\d])`, "gu");
const CURRENCY_BEFORE = new RegExp(String.raw`(?<![\p{L}\d)])(${CURRENCY}) (?=[-−(]?\d)`, "gu");
const PHONE = /(?<![\d.,])0[1-9]\d{1,3}[ -]?\d{3,4}[ -]?\d{3,4}(?![.,]?\d)/;
const QUANTITY = new RegExp(String.raw`(?<=^|[\s(])\d{1,2}(?= (?!${CURRENCY})\p{L})`, "gu");
// A no-break space or a comma between digits is inside a number.
const GAP = /(?:[ \t;|:="*[\]{}]|(?<!\d)[,\s]|[,\s](?!\d))+/;

/** `commasSeparate` says that `10,20` is two numbers in this file. */
export function readLine(written: string, commasSeparate: boolean): Line {
  if (parsePlain(written)) return { label: "", numbers: [written] };
  const text = narrowed(written);
  if (!/\d/.test(text)) return { label: text.trim(), numbers: [] };
  const words = /^[\d ]+$/.test(text) ? text.trim().split(/ +/) : undefined;
  if (words?.every((word) => parseAmount(word))) return { label: "", numbers: words };

  let date: string | undefined;
  const separated = commasSeparate ? text.replace(QUOTED_OR_COMMA, (_, cell) => cell ?? ";") : text;
  const rest = separated.replace(LIST_MARKER, "").replace(DATE, (found) => {
    date ??= found;
    return " ";
  }).replace(TIME_OF_DAY, " ");

  const [phone] = /\p{L}/u.test(rest) && rest.match(PHONE) || [];
  if (phone) return { ...readWords(rest.replace(phone, " ")), date, unread: phone };
  const line = withoutQuantities(readWords(rest), rest);
  if (line.numbers.length === 2) {
    const [shortDate] = rest.match(SHORT_DATE) ?? [];
    const [name] = shortDate ? [] : rest.match(NUMBERED_NAME) ?? [];
    const without = readWords(rest.replace(shortDate ?? name ?? /^$/, " "));
    if (without.numbers.length === 1) {
      return { ...without, label: `${name ?? ""} ${without.label}`.trim(), date: date ?? shortDate };
    }
  }
  return { ...line, date: date ?? (line.label.includes(" ") ? line.label.match(SHORT_DATE)?.[0] : undefined) };
}

/** In `2 coffees £5.60`, the 2 counts things and is no money. */
function withoutQuantities(line: Line, text: string): Line {
  if (line.numbers.length < 2 || !line.numbers.some((number) => ANY_CURRENCY.test(number))) return line;
  const counts = new Set(text.match(QUANTITY));
  const numbers = line.numbers.filter((number) => !counts.has(number));
  return { ...line, numbers, quantity: line.numbers.find((number) => counts.has(number)) };
}

function readWords(text: string): Line {
  const [, before = "", after = ""] = LABEL_THEN_NUMBERS.exec(text) ?? [];
  // In `Flat 2: 950` the first number is part of the label.
  const isLabelled = /\p{L}/u.test(before) && /\d/.test(after);
  const words = isLabelled ? [before.trim()] : [];
  const numbers: string[] = [];
  let unread: string | undefined;
  const joined = (isLabelled ? after : text).replace(CURRENCY_AFTER, "$1").replace(CURRENCY_BEFORE, "$1");
  for (const word of joined.split(GAP)) {
    const number = /\d/.test(word) ? numberIn(word) : undefined;
    if (number) numbers.push(number);
    else if (/[\p{L}\d]/u.test(word)) {
      words.push(word);
      if (/^[-−+~<>(\p{Sc}]*\d/u.test(word) && !/^\d+(?:st|nd|rd|th)\b/i.test(word)) unread ??= word;
    }
  }
  return { label: words.join(" "), numbers, unread };
}

/** The word without the sentence's punctuation, if it is a number. */
function numberIn(word: string): string | undefined {
  const bare = word.replace(/^['‘“]|[.!?'’”]{1,3}$/g, "");
  return [bare, bare.replace(/^\(|\)$/g, "")].find((spelling) => parseAmount(spelling));
}
