import { narrowed } from "../names.ts";
import { type Exact, exact } from "./exact.ts";

export type DecimalMark = "." | ",";

/** A number as a person wrote it. */
export interface Amount extends Exact {
  /** The decimal mark that this spelling proves. */
  readonly mark?: DecimalMark;
  /** For `1,234` and `1.234`: the value where the decimal mark is a comma. The amount's own assumes a point. */
  readonly withComma?: Exact;
  /** A currency, a measure or `%`. */
  readonly unit?: string;
}

// U+FFFD is what a Windows-1252 `€`, `£` or no-break space decodes to.
export const CURRENCY = String.raw`(?:(?:US|AU?|CA?|NZ|HK|R)?\p{Sc}|\uFFFD|` +
  "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|kr|zł|Kč)";
export const ANY_CURRENCY = new RegExp(CURRENCY, "u");
const MEASURE = "%|°[CF]?|[kmµ]?g|[kcm]?m|m?[lL]|lbs?|oz|mi|ft|h|hrs?|min|m?s|[kKMGT]B|k?Wh?|kcal|pcs";
const SIGN = "[-+−–]";
const SPELLING = new RegExp(
  String.raw`^(?<before>(?:[(\s]|${SIGN})*)(?<prefix>${CURRENCY})?(?<between>(?:[(\s]|${SIGN})*)` +
    String.raw`(?<body>[.,]?\d(?:[\d.,'’\s\uFFFD]*\d)?)(?:\.|[.,]-|[eE](?<exponent>[-+]?\d{1,3}))?(?<close>\))?` +
    String.raw`[\s\uFFFD]??(?<suffix>${CURRENCY}|${MEASURE})?(?<after>\s?\)|-)?$`,
  "u",
);
// Excel's accounting format writes zero as `$ -` or `- €`.
const ACCOUNTING_ZERO = new RegExp(String.raw`^(?:${CURRENCY}\s*-|-\s*${CURRENCY})$`, "u");
const SPACED_GROUPS = /^[1-9]\d{0,2}(?:['’\s\uFFFD]\d{3})+(?:[.,]\d+)?$/;
const WITH_POINT = /^(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?$/;
const WITH_COMMA = /^(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?$/;
const SYMBOLS: Readonly<Record<string, string>> = { USD: "$", US$: "$", EUR: "€", GBP: "£", JPY: "¥", INR: "₹" };
const POINT_CURRENCIES = ["$", "£", "¥", "₹"];
const PLACEHOLDER = /^(?:[-–—.?]+|#?n\/?a|n\.a\.|nan|null|nil|none|tb[acd]|unknown|missing|pending|\\N)$/i;
const LONGEST_SPELLING = 1_100;
const SAFE_DIGITS = 15;

/** Undefined unless the whole text is one number. */
export function parseAmount(text: string): Amount | undefined {
  return parsePlain(text) ?? parseDecimalComma(text) ?? parseSpelled(narrowed(text.trim()));
}

/** Whether a cell says that it has no value. */
export function isPlaceholder(cell: string): boolean {
  return PLACEHOLDER.test(cell.trim());
}

/** `-12.50`, as nearly every cell of a large file is written. */
export function parsePlain(text: string): Amount | undefined {
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  if (text.length === start || text.length - start > SAFE_DIGITS) return undefined;
  let units = 0;
  let point = -1;
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9) units = units * 10 + digit;
    else if (digit === -2 && point < 0 && at > start && at < text.length - 1) point = at;
    else return undefined;
  }
  const signed = BigInt(start ? -units : units);
  const scale = point < 0 ? 0 : text.length - 1 - point;
  const couldBeThousands = scale === 3 && point - start <= 3 && text[start] !== "0";
  return {
    units: signed,
    scale,
    mark: scale === 0 || couldBeThousands ? undefined : ".",
    withComma: couldBeThousands ? { units: signed, scale: 0 } : undefined,
    unit: undefined,
  };
}

/** `-12,50`, its continental twin. */
function parseDecimalComma(text: string): Amount | undefined {
  const plain = /^-?\d+,\d\d?$/.test(text) ? parsePlain(text.replace(",", ".")) : undefined;
  return plain && amount(plain, ",");
}

function parseSpelled(text: string): Amount | undefined {
  if (text.length > LONGEST_SPELLING) return undefined;
  if (!/\d/.test(text)) return ACCOUNTING_ZERO.test(text) ? parseSpelled(text.replace(/\s*-\s*/, "0")) : undefined;
  // A spreadsheet keeps a number as text with `'12` or `="12"`.
  const parts = SPELLING.exec(text.replace(/^'|^="(.*)"$/, "$1"))?.groups;
  if (!parts) return undefined;
  const { before, prefix, between, exponent = "0", close = "", suffix, after = "" } = parts;
  const signs = `${before}${between}${close}${after}`.replace(/\s/g, "");
  if (!/^(?:[-+−–]|\(\))?$/.test(signs)) return undefined;
  const sign = signs === "" || signs === "+" ? "" : "-";
  const unit = unitOf(prefix, suffix);

  const isSpaced = SPACED_GROUPS.test(parts.body);
  const body = isSpaced ? parts.body.replace(/[^\d.,]/g, "") : parts.body;
  const value = (digits: string): Exact => exact(`${sign}0${digits}e${exponent}`);
  const withPoint = WITH_POINT.test(body) ? value(body.replaceAll(",", "")) : undefined;
  if (withPoint && !/[.,]/.test(body)) return amount(withPoint, undefined, undefined, unit);
  const withComma = WITH_COMMA.test(body) ? value(body.replaceAll(".", "").replace(",", ".")) : undefined;
  if (!withPoint) return withComma && amount(withComma, ",", undefined, unit);
  if (!withComma) return amount(withPoint, ".", undefined, unit);
  if (parts.exponent) return amount(body.includes(",") ? withComma : withPoint, undefined, undefined, unit);
  if (prefix && POINT_CURRENCIES.includes(symbolOf(prefix))) return amount(withPoint, ".", undefined, unit);
  return amount(withPoint, undefined, withComma, unit);
}

/** `$5m` and `$5 CAD` are not in the unit of `$5`, but `$5 USD` is. */
function unitOf(prefix: string | undefined, suffix: string | undefined): string | undefined {
  if (prefix === undefined) return suffix && symbolOf(suffix);
  if (suffix === undefined || suffix === "\uFFFD") return symbolOf(prefix);
  return ANY_CURRENCY.test(suffix) ? symbolOf(suffix) : symbolOf(prefix) + suffix;
}

function symbolOf(unit: string): string {
  return SYMBOLS[unit] ?? unit;
}

// Every amount has the same fields in the same order, so that the loops that take them stay optimised.
function amount({ units, scale }: Exact, mark?: DecimalMark, withComma?: Exact, unit?: string): Amount {
  return { units, scale, mark, withComma, unit };
}
