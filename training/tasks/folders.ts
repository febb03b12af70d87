import type { Request } from "./request.ts";
import type { Column, Scene } from "./scene.ts";

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);

const TABLE_VARIABLES = ["key", "value", "not", "month", "year", "by", "times", "ncol", "spare", "label"];
const PROSE_RULES = ["read", "find", "grep", "edit"];
/** How often a wording names what is not there, so that the model passes it on and the tool says so. */
const ABSENT = 0.06;

export function wantsTable({ rule, flags }: Request, variables: ReadonlySet<string>, { random }: Scene): boolean {
  const needsColumns = TABLE_VARIABLES.some((name) => variables.has(name)) || rule === "grouped";
  if (needsColumns) return random.chance(variables.has("col") || variables.has("key") ? 0.88 : 0.65);
  if (rule === "table" || rule === "rows") return random.chance(variables.has("col") ? 0.85 : 0.6);
  return random.chance(variables.has("col") ? 0.35 : flags.has("lines") ? 0.15 : 0.06);
}

/** The columns of a table that the request fits. `words` of its wording sometimes turn up in it by chance. */
export function columnsFor({ values, flags }: Request, words: readonly string[], scene: Scene): Column[] {
  const { random } = scene;
  const present = (value?: string, absent = ABSENT): string | undefined => random.chance(absent) ? undefined : value;
  const respelled = (name: string): string => random.chance(0.2) ? name.toUpperCase().replaceAll(" ", "_") : name;
  const amounts = (name: string): Column => ({ name: respelled(name), cell: () => String(random.integer(1, 999)) });
  const labels = (name: string, wanted: readonly string[] = []): Column => {
    const cells = [...wanted, scene.fresh("value"), scene.fresh("value")];
    return { name: respelled(name), cell: (row) => cells[row % cells.length] };
  };
  const cells = [present(values.value, 2 * ABSENT), present(values.not), values.text && `${values.text} again`];
  const columns = [
    labels(present(values.key) ?? scene.fresh("text_column"), cells.filter((cell) => cell !== undefined)),
    amounts(present(values.col) ?? scene.fresh("number_column")),
  ];
  for (const name of [values.times, values.ncol, values.spare]) if (name) columns.push(amounts(name));
  if (values.value2) columns.push(labels(scene.fresh("text_column"), [values.value2]));
  if (values.label && random.chance(0.8)) columns.push(labels(values.label));
  if (values.by) columns.push(labels(present(values.by) ?? scene.fresh("text_column")));
  if (values.col && random.chance(0.5)) columns.push(amounts(scene.fresh("number_column")));
  const isDated = values.month || values.year || flags.has("by_month") || flags.has("by_year");
  if (isDated && random.chance(0.9)) columns.unshift(datesFor(values, flags, scene));
  const stray = random.pick(words);
  if (stray && random.chance(0.25) && !columns.some(({ name }) => name.toLowerCase() === stray)) {
    const asAmounts = values.col !== undefined && /^(?:total|sum|count|number|value|amount|average)$/.test(stray);
    const column = asAmounts ? amounts(stray) : random.chance(0.7) ? labels(stray) : labels("tag", [stray]);
    if (asAmounts || STRAYS.test(stray)) columns.push(column);
  }
  return columns;
}

/** Words that are both common in requests and likely in a table. */
const STRAYS =
  /^(?:from|to|by|for|name|file|item|type|row|line|result|all|other|table|entry|entries|note|yes|out|new)$/;

function datesFor(values: Request["values"], flags: Request["flags"], { random }: Scene): Column {
  const month = MONTHS.findIndex((name) => name.toLowerCase().startsWith(values.month?.toLowerCase() ?? "j"));
  const year = Number(values.year ?? values.month?.match(/^\d{4}/)?.[0] ?? 2024);
  const first = month >= 0 ? month : Number(values.month.slice(5)) - 1;
  if (!values.year && !flags.has("by_year") && month >= 0 && random.chance(0.12)) {
    return { name: "month", cell: (row) => MONTHS[(first + row % 2) % 12] };
  }
  if (!values.month && !flags.has("by_month") && random.chance(0.25)) {
    return { name: "year", cell: (row) => String(year + row % 2) };
  }
  const cell = (row: number): string => `${year}-${String((first + row % 2) % 12 + 1).padStart(2, "0")}-${15 + row}`;
  return { name: random.pick(["date", "date", "day", "when"]), cell };
}

export function plainContent({ rule, values, flags }: Request, scene: Scene): string {
  if (flags.has("negative")) return `${scene.numbers()}-${scene.random.integer(1, 99)}\n`;
  if (!PROSE_RULES.includes(rule)) return scene.numbers();
  return scene.prose([values.text, values.old].filter((text) => text !== undefined));
}

/** Names for the files of the request's set, if it has one. */
export function setMembers({ values, flags, rule }: Request, scene: Scene): string[] {
  const { glob, prefix, suffix, infix, ext, folder } = values;
  const name = (index: number): string | undefined => {
    const within = folder ? `${folder}/` : "";
    const ending = ext?.replace(/^\./, "").toLowerCase() ?? "txt";
    if (glob) return within + glob.replaceAll("*", `n${index}`);
    const stem = `${prefix ?? ""}${index}${suffix?.replace(".txt", "") ?? infix ?? ""}`;
    if (prefix ?? suffix ?? infix) return `${within}${stem}.${ending}`;
    if (ext ?? folder) return within + scene.name(ending).replace("/", "-");
    return flags.has("all") || rule === "list" || rule === "find" ? scene.name() : undefined;
  };
  return scene.random.several(2, 3, name).filter((member) => member !== undefined);
}
