import { numberWords } from "../../runtime/number_words.ts";
import { columnsFor, MONTHS, plainContent, setMembers, wantsTable } from "./folders.ts";
import { naturalOrder } from "./formulas.ts";
import { typedCount, typedFormula, typedList, typedNumber } from "./numbers.ts";
import { type Request, Unusable } from "./request.ts";
import type { Scene } from "./scene.ts";

/** A variable's value, and how the task spells it. */
type Filling = readonly [value: string, typed: string];
type Filler = (scene: Scene, request: Request, isTable: boolean) => Filling;

interface Setting {
  readonly isTable: boolean;
  /** The request's own words. */
  readonly wording: string;
  readonly members: readonly string[];
}

const MISSING = 0.07;
const EXTENSIONS = ["csv", "txt", "log", "md", "dat", "tmp", "bak", "tsv", "json"];
const RARE_EXTENSIONS = "xml ini cfg conf html yaml lst val raw rec tab asc prn inv pdf jpg py js rtf".split(" ");
const FACTORERS = { quick: 5, thorough: 3, broken: 2 };

function digitsOf(typed: string): string {
  return numberWords(typed)[0]?.digits ?? typed.replaceAll(",", "");
}

export function inQuotes(text: string, { random }: Scene): string {
  const [open, close] = random.weighted({ '""': 12, "''": text.includes("'") ? 0 : 5, "“”": 1, "``": 0.5 });
  return open + text + close;
}

const number = (typed: string): Filling => [digitsOf(typed), typed];
const text = (value: string, scene: Scene, quoted: number): Filling => [
  value,
  scene.random.chance(quoted) ? inQuotes(value, scene) : value,
];
const word = (list: string, quoted: number): Filler => (scene) => text(scene.fresh(list), scene, quoted);
const path = (name: string, scene: Scene): Filling => text(name, scene, name.includes(" ") ? 1 : 0.04);

const amount: Filler = ({ random }, { rule }) => {
  if (rule === "step") return number(String(random.pick([0, 1, 1, 12, 97, 360, 200_000])));
  if (rule !== "factor") return number(typedNumber(random, { signed: rule !== "story" }));
  const primes = random.several(1, random.pick([3, 6, 14]), () => random.pick([2, 2, 2, 2, 2, 2, 3, 3, 5, 7, 31]));
  return number(String(primes.reduce((product, prime) => product * prime)));
};
const count: Filler = ({ random }) => number(typedCount(random));
const sought: Filler = (scene) => {
  const list = scene.random.weighted({ text: 10, stem: 5, person: 2, value: 2, number: 1.5, code: 0.7 });
  if (list !== "number" && list !== "code") return text(scene.fresh(list), scene, 0.45);
  const lead = list === "code" ? `${scene.fresh("stem").slice(0, 3).toUpperCase()}-` : "";
  return text(lead + scene.random.integer(5, 2030), scene, 0.45);
};
const namePart = (before: string[], after: string[]): Filler => (scene) => {
  const { random } = scene;
  if (random.chance(0.07)) return text(String(random.integer(2015, 2030)), scene, 0.2);
  return text(random.pick(before) + scene.fresh("stem") + random.pick(after), scene, 0.35);
};
const source: Filler = (scene, _, isTable) => path(scene.name(isTable ? "csv" : undefined), scene);
const formula: Filler = (scene) => text(typedFormula(scene.random), scene, 0);
const role: Filler = ({ random }, { values }) => {
  const name = random.weighted({ ...FACTORERS, ...values.role && { [values.role.split("_")[0]]: 0 } });
  return [`${name}_factorer`, random.pick([`${name}_factorer`, `the ${name} factorer`, `the ${name} one`])];
};

const FILLERS: Readonly<Record<string, Filler>> = {
  ...Object.fromEntries([..."abcdxy", "above", "below", "least", "most"].map((name) => [name, amount])),
  ...Object.fromEntries(["top", "bottom", "last", "first", "line", "places", "from"].map((name) => [name, count])),
  ...Object.fromEntries(["file", "file2", "file3", "other", "except"].map((name) => [name, source])),

  ...Object.fromEntries(["col", "times", "ncol", "spare"].map((name) => [name, word("number_column", 0.08)])),
  ...Object.fromEntries(["key", "by", "label"].map((name) => [name, word("text_column", 0.06)])),
  ...Object.fromEntries(["text", "old", "new"].map((name) => [name, sought])),
  ...Object.fromEntries(["folder", "into"].map((name) => [name, word("stem", 0.1)])),
  to: ({ random }) => number(String(random.integer(7, 20))),
  sum: formula,
  sum2: formula,
  role,
  role2: role,
  not: word("value", 0.15),
  value2: word("value", 0.15),
  note: (scene) => text(scene.random.chance(0.45) ? scene.jumble() : scene.fresh("note"), scene, 0.45),
  infix: namePart(["", "", "", "-"], [""]),
  suffix: namePart(["", "", "-", "_"], ["", "", "", ".txt"]),
  dest: (scene) => path(scene.name(), scene),
  prefix: namePart([""], ["", "", "", "", "-", "_"]),
  value: (scene, { values }) =>
    values.key && scene.random.chance(0.06)
      ? number(typedCount(scene.random))
      : text(scene.fresh("value"), scene, 0.15),
  year: ({ random }) => number(String(random.integer(1990, 2030))),
  ext: (scene) => text(scene.random.pick(scene.random.chance(0.75) ? EXTENSIONS : RARE_EXTENSIONS), scene, 0.02),
  glob: (scene) => {
    const stem = scene.fresh("stem");
    return text(scene.random.pick([`${stem}*`, `${stem}-*.txt`, `*${stem}*`, "*.log", "*.csv"]), scene, 0.15);
  },
  month: (scene, { values }) => {
    const name = scene.random.pick(MONTHS);
    const form = scene.random.weighted({ [name]: 16, [name.slice(0, 3)]: 2, "2024-03": values.year ? 0 : 1 });
    return text(form, scene, 0);
  },
};
/** A filler may look at those before it. */
const FIRST = ["key", "year", "role"];

/** Gives each variable of a request a value, puts the files that it needs in the scene, and says how each is typed. */
export function fill(
  request: Request,
  variables: ReadonlySet<string>,
  wording: string,
  scene: Scene,
): Map<string, string> {
  const { random } = scene;
  const { values, lists } = request;
  const isTable = wantsTable(request, variables, scene);
  const typed = new Map<string, string>();
  for (const name of [...variables].sort((a, b) => FIRST.indexOf(b) - FIRST.indexOf(a))) {
    if (name === "files" || name === "numbers") {
      const most = random.pick([2, 3, 3, 4, 4, 6, 12]);
      const items = random.several(2, most, () => FILLERS[name === "files" ? "file" : "a"](scene, request, isTable));
      lists[name] = items.map(([value]) => value);
      typed.set(name, typedList(items.map(([, spelled]) => spelled), random));
    } else if (Object.hasOwn(FILLERS, name)) {
      const [value, spelled] = FILLERS[name](scene, request, isTable);
      values[name] = value;
      typed.set(name, spelled);
    } else throw new Unusable(`no variable $${name}`);
  }
  if (random.chance(request.rule === "story" ? 0.96 : 0.5)) {
    for (const [larger, smaller] of naturalOrder(request.formula ?? "")) {
      if (!(Math.abs(Number(values[larger])) < Math.abs(Number(values[smaller])))) continue;
      [values[larger], values[smaller]] = [values[smaller], values[larger]];
      const spelled = typed.get(larger)!;
      typed.set(larger, typed.get(smaller)!).set(smaller, spelled);
    }
  }
  const members = setMembers(request, scene);
  if (values.except && members.length > 0) values.except = members[0];
  if (values.except) typed.set("except", path(values.except, scene)[1]);
  furnish(request, { isTable, wording, members }, scene);
  // People leave out the extension of a file that exists.
  if (values.file in scene.files && !values.file2 && /^\w+\.(?:txt|csv)$/.test(values.file) && random.chance(0.03)) {
    typed.set("file", values.file.slice(0, -".txt".length));
  }
  return typed;
}

function furnish(request: Request, { isTable, wording, members }: Setting, scene: Scene): void {
  const { random, files } = scene;
  const { values, lists, flags, rule } = request;
  const columns = isTable ? columnsFor(request, wording.toLowerCase().match(/[a-z]+/g) ?? [], scene) : undefined;
  const content = (): string => columns ? scene.table(columns) : plainContent(request, scene);
  const named = [values.file, values.file2, values.file3, ...lists.files ?? []].filter((name) => name !== undefined);
  const missing = random.chance(MISSING) ? random.pick(named) : undefined;
  for (const name of [...named, ...members]) if (name !== missing) files[name] = content();
  if (values.except) files[values.except] = content();
  if (values.other && random.chance(0.7)) files[values.other] = scene.numbers();
  if (values.into && random.chance(0.5)) files[`${values.into}/${scene.name()}`] = scene.numbers();
  // A destination often exists where the task asks for no overwriting, so that only the words can ask for it.
  const destExists = flags.has("append") || flags.has("overwrite") ? 0.9 : 0.13;
  if (values.dest && random.chance(destExists)) files[values.dest] = scene.prose();
  const seesHeader = isTable && named.some((name) => name !== missing);
  request.namesColumn = seesHeader || /\b(?:col|column|field|head)/i.test(wording) ||
    named.length === 0 && rule !== "stat" && rule !== "compare" && rule !== "each";
}
