export interface NumberWords {
  readonly start: number;
  readonly end: number;
  readonly digits: string;
}

const UNITS = ("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
  "sixteen seventeen eighteen nineteen").split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES: Readonly<Record<string, number>> = { thousand: 1e3, million: 1e6, billion: 1e9 };

const DIGIT = `(?:${UNITS.slice(0, 10).join("|")})\\b`;
const TO_99 = `(?:(?:${TENS.join("|")})\\b(?:[- ](?!zero)${DIGIT})?|(?:${UNITS.join("|")})\\b)`;
const TO_999 = `(?:(?:${TO_99} |a )?hundred\\b(?:(?: and)? ${TO_99}(?! hundred))?|${TO_99})`;
const SCALED = `(?:(?:${TO_999}|a|\\d+(?:\\.\\d+)?) (?:${Object.keys(SCALES).join("|")})\\b)`;
const WHOLE = `${SCALED}(?: ${SCALED})*(?:(?: and)? ${TO_999}(?! (?:thousand|million|billion)))?|${TO_999}`;
const DOZENS = `(?:(?:half a|${TO_99}|a) )?dozen\\b`;
const DECIMALS = `point(?: ${DIGIT}| oh\\b)+`;
const PHRASE = new RegExp(
  `(?<![\\w.,])(?:${DOZENS}|\\d+(?:\\.\\d+)?k\\b|(?:n[ao]ught )?${DECIMALS}|(?:${WHOLE})(?: ${DECIMALS}| and a half\\b)?)`,
  "gi",
);

/** Finds the English numbers in a text: "twenty-three", "a dozen", "two point five", "1.5 million". */
export function numberWords(text: string): NumberWords[] {
  return Array.from(text.matchAll(PHRASE), ({ 0: phrase, index }) => ({
    start: index,
    end: index + phrase.length,
    digits: phraseDigits(phrase.toLowerCase()),
  }));
}

function phraseDigits(phrase: string): string {
  if (phrase === "half a dozen") return "6";
  const [whole, decimals] = phrase.replace(" and a half", " point five").replace(/(?<=\d)k$/, " thousand").split(
    / ?point /,
  );
  let total = 0;
  let group = 0;
  for (const word of whole.split(/[- ]/)) {
    if (word in SCALES) [total, group] = [total + Math.round((group || 1) * SCALES[word]), 0];
    else if (word === "hundred" || word === "dozen") group = (group || 1) * (word === "dozen" ? 12 : 100);
    else if (TENS.includes(word)) group += 20 + 10 * TENS.indexOf(word);
    else if (UNITS.includes(word)) group += UNITS.indexOf(word);
    else group += Number(word) || 0;
  }
  const fraction = decimals?.split(" ").map((word) => Math.max(0, UNITS.indexOf(word))).join("");
  return `${total + group}${fraction ? `.${fraction}` : ""}`;
}
