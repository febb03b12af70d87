import type { Random } from "./random.ts";

const SMALL = "two three four five six seven eight nine ten eleven twelve fifteen".split(" ");
const IN_WORDS = [...SMALL, "one", "one", "twenty", "forty-two", "sixty four", "two hundred", "a dozen", "ninety"];

/** A number as a person might type it. The model sees only a slot, so the forms matter more than the values. */
export function typedNumber(random: Random, { signed }: { signed: boolean }): string {
  switch (random.weighted({ whole: 30, round: 1, decimal: 5, words: 2, grouped: 1, negative: signed ? 1.5 : 0 })) {
    case "whole":
      return String(random.integer(5, random.pick([30, 99, 999, 9999])));
    case "round":
      return random.pick(["10", "100", "100", "1000", "1,000", "a hundred", "a thousand"]);
    case "decimal":
      return (random.integer(101, 99_999) / 100).toFixed(2);
    case "words":
      return random.pick(IN_WORDS);
    case "grouped":
      return `${random.integer(1, 99)},${random.integer(100, 999)}`;
    case "negative":
      return `-${random.integer(5, 500)}`;
  }
}

export function typedCount(random: Random): string {
  return random.chance(0.3) ? random.pick(SMALL.slice(0, 4)) : String(random.integer(2, 6));
}

export function typedFormula(random: Random): string {
  const gap = random.pick(["", " "]);
  const pair = (right: string): string =>
    [random.integer(5, 999), random.pick(["+", "-", "*", "/", "x", "×", "÷"]), right].join(gap);
  const simple = pair(String(random.integer(13, 999)));
  return random.chance(0.15) ? pair(`(${simple})`) : simple;
}

export function typedList(items: readonly string[], random: Random): string {
  const comma = random.weighted({ ", ": 20, " ": 2, " and ": 1.5, ",": 1, "; ": 0.3 });
  const last = comma === ", " ? random.weighted({ " and ": 14, ", and ": 2, ", ": 3, " & ": 1 }) : comma;
  return `${items.slice(0, -1).join(comma)}${last}${items.at(-1)}`;
}
