/** Control characters, line and paragraph separators, and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function spell(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
}

/** Text that a terminal shows and never obeys. Line ends and tabs stay. */
export function safeText(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(
    UNSAFE,
    (found) => found === "\n" || found === "\t" ? found : spell(found),
  );
}

/** The same on one line, cut with an ellipsis at `limit` characters. */
export function safeLine(text: string, limit = Infinity): string {
  const whole = text.length <= limit * 2;
  const line = safeText(whole ? text : text.slice(0, limit * 2)).trim().replaceAll("\n", " ↵ ").replaceAll("\t", " ");
  const characters = [...line];
  return whole && characters.length <= limit ? line : `${characters.slice(0, limit - 1).join("")}…`;
}

/** JSON that is safe on a terminal too, and parses to the same value. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(UNSAFE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
