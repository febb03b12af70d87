/** A day, a month or a year. */
export interface Period {
  readonly year?: number;
  readonly month?: number;
  readonly day?: number;
}

export type DateOrder = "day first" | "month first";

export interface WrittenDate extends Period {
  /** The order that this spelling proves. */
  readonly order?: DateOrder;
  /** For `03/04/2024`: the date if the month comes first. The date's own fields assume that the day does. */
  readonly monthFirst?: Period;
  /** Most who write `03.04.2024` put the day first. */
  readonly isDotted?: boolean;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
export const MONTH = `(?:${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")}|sept)\\.?`;
export const DAY = String.raw`(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?`;
export const YEAR = String.raw`(?:1[6-9]|2[01])\d\d`;
export const TIME = String.raw`(?:\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[ap]m\b)?|\d{1,2}\s?[ap]m\b)` +
  String.raw`(?:Z|\s?UTC|[-+]\d\d:?\d\d)?`;

// Not part of TIME, since in a line of text `09:30 -1200` is a time and an amount.
const ZONE = String.raw`(?: [-+]\d\d:?\d\d| [A-Z]{1,3}T(?:[-+]\d\d?(?::?\d\d)?)?)?`;
const FORMS = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<year>${YEAR})[-/](?<month>\d\d)`,
  String.raw`(?<year>${YEAR})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<first>\d\d?)(?<mark>[-/.])(?<second>\d\d?)\k<mark>(?<year>\d{4}|\d\d)`,
  String.raw`(?<month>\d\d?)[-/](?<year>${YEAR})`,
  String.raw`(?<day>${DAY})\.?[-/ ](?:of )?(?<month>${MONTH})(?:,?[-/ ](?<year>\d{4}|\d\d))?`,
  String.raw`(?<month>${MONTH}) (?<day>${DAY})(?:,? (?<year>\d{4}))?`,
  String.raw`(?<month>${MONTH})(?:(?:,? | of |-)(?<year>\d{4}))?`,
  String.raw`(?<month>${MONTH})-(?<year>\d\d)`,
  String.raw`(?<year>${YEAR})(?:[- ](?<month>${MONTH}))?`,
].map((form) =>
  new RegExp(String.raw`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?${form}(?:(?:T|,? | at )${TIME}${ZONE})?$`, "i")
);
const LONGEST_DATE = 60;

/** Undefined unless the whole text is a date, a month or a year. A time of day is ignored. */
export function parseDate(text: string): WrittenDate | undefined {
  if (text.length > LONGEST_DATE) return undefined;
  const trimmed = text.trim();
  for (const form of FORMS) {
    const parts = form.exec(trimmed)?.groups;
    if (!parts) continue;
    const year = parts.year ? fullYear(parts.year) : undefined;
    if (parts.first) return eitherOrder(Number(parts.first), Number(parts.second), year, parts.mark);
    const day = parts.day ? parseInt(parts.day) : undefined;
    return checked({ year, month: parts.month ? monthNumber(parts.month) : undefined, day });
  }
  return undefined;
}

function eitherOrder(first: number, second: number, year: number | undefined, mark: string): WrittenDate | undefined {
  const dayFirst = checked({ year, month: second, day: first });
  const monthFirst = checked({ year, month: first, day: second });
  const isDotted = mark === ".";
  if (!dayFirst) return monthFirst && { ...monthFirst, order: "month first", isDotted };
  if (!monthFirst) return { ...dayFirst, order: "day first" };
  return first === second ? dayFirst : { ...dayFirst, monthFirst, isDotted };
}

function checked(period: Period): Period | undefined {
  const { month = 1, day = 1 } = period;
  return month >= 1 && month <= 12 && day >= 1 && day <= 31 ? period : undefined;
}

/** Two digits are read as POSIX does: 69 is 1969, and 68 is 2068. */
function fullYear(digits: string): number {
  const year = Number(digits);
  return digits.length > 2 ? year : year + (year < 69 ? 2000 : 1900);
}

function monthNumber(month: string): number {
  const start = month.slice(0, 3).toLowerCase();
  return /^\d/.test(month) ? Number(month) : MONTHS.findIndex((name) => name.startsWith(start)) + 1;
}

/** Zero if the date lies in the period; undefined if the date does not say enough to tell. */
export function compareWithPeriod(date: Period, period: Period): number | undefined {
  for (const part of ["year", "month", "day"] as const) {
    const [own, wanted] = [date[part], period[part]];
    if (wanted === undefined) continue;
    if (own === undefined) return undefined;
    if (own !== wanted) return own - wanted;
  }
  return 0;
}

/** `2024`, `2024-03`, or `March` where there is no year; `order` sorts by time. */
export function periodOf({ year, month }: Period, size: "month" | "year"): { name: string; order: number } | undefined {
  if (size === "year") return year === undefined ? undefined : { name: String(year), order: year };
  if (month === undefined) return undefined;
  if (year !== undefined) return { name: `${year}-${String(month).padStart(2, "0")}`, order: year * 12 + month };
  return { name: MONTHS[month - 1].replace(/^./, (initial) => initial.toUpperCase()), order: month };
}
