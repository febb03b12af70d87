const VARIABLE = String.raw`\$\w+\b`;
const whole = (pattern: string): RegExp => new RegExp(`^${pattern.replaceAll("V", `(${VARIABLE})`)}$`);

const REWRITES: readonly (readonly [RegExp, string])[] = [
  [whole(String.raw`V\*\(1([-+])V/100\)`), "$1$2$3%"],
  [whole(String.raw`V([-+])\1\*V/100`), "$1$2$3%"],
  [whole(String.raw`V/100\*V`), "$1%*$2"],
  [whole(String.raw`V\*100/V`), "$1/$2*100"],
  [whole(String.raw`V/\(V/100\)`), "$1/$2%"],
  [whole(String.raw`([234])\*V`), "$2*$1"],
  [whole(String.raw`V\+V\*V`), "$2*$3+$1"],
  [whole(String.raw`V-\(V\+V\)`), "$1-$2-$3"],
  [whole(String.raw`sum\(V,V\)`), "$1+$2"],
  [whole(String.raw`sum\(V,V,V\)`), "$1+$2+$3"],
  [/^0-/, "-"],
  [whole("V%V"), "$1 mod $2"],
];
const SHARE = whole(String.raw`V\*V/100`);
/** Stretches whose variables can change places without changing the value. */
const UNORDERED = [
  String.raw`(?<![/^])V(?:\*V)+(?![%^])`,
  String.raw`(?<![-*/^])V(?:\+V)+(?![*/%^])`,
  String.raw`(?<=-)V(?:-V)+(?![*/%^])`,
  String.raw`(?<=abs\()V-V(?=\))`,
].map((pattern) => new RegExp(pattern.replaceAll("V", VARIABLE), "g"));

/**
 * One spelling for each calculation, with operands in the wording's order wherever order is free. If equal formulas were
 * taught side by side, the model would split its confidence between them. `wording` has its variables still in it.
 */
export function canonicalFormula(formula: string, wording: string): string {
  let text = formula.replaceAll(" ", "");
  const isPercent = (variable: string): boolean => new RegExp(`\\${variable} ?(?:%|per ?cent|pc)`).test(wording);
  const [, first, second] = SHARE.exec(text) ?? [];
  if (first) return isPercent(first) ? `${first}%*${second}` : `${second}%*${first}`;
  for (const [pattern, replacement] of REWRITES) text = text.replace(pattern, replacement);
  const order: string[] = wording.match(new RegExp(VARIABLE, "g")) ?? [];
  const inOrder = (stretch: string): string => {
    const variables = stretch.split(/[-+*]/).sort((a, b) => order.indexOf(a) - order.indexOf(b));
    return variables.join(/[-+*]/.exec(stretch)![0]);
  };
  return UNORDERED.reduce((sorted, pattern) => sorted.replace(pattern, inOrder), text);
}

/** The pairs of a formula's variables of which, in real life, the first is nearly always the larger. */
export function naturalOrder(formula: string): [larger: string, smaller: string][] {
  const pairs = formula.matchAll(/(?<!abs\()\$([a-d])(%?)([-+*/])(?=\$([a-d])\b(%|\*100)?)/g);
  return Array.from(pairs).flatMap(([, left, leftPercent, operator, right, after]): [string, string][] => {
    if (leftPercent || after === "*100") return [[right, left]];
    return after || "-/".includes(operator) ? [[left, right]] : [];
  });
}
