import { SHORTEST_LIST } from "../../runtime/models/local/reading/figures.ts";
import { FORMULA_WORDS, NUMBER_CONSTANTS } from "../../runtime/models/local/symbols.ts";
import type { Role } from "../../runtime/roles/role.ts";
import { type Request, Unusable } from "../tasks/request.ts";
import { edit, note, remove, save, transfer } from "./changes.ts";
import { factor, factorersOf } from "./factoring.ts";
import { list, read, search } from "./lookups.ts";
import { applied, measureOf, measuring, pooled, statisticsOf } from "./measures.ts";
import { Beyond, type Plan, Planner, type Term } from "./plan.ts";
import { isSingle, over, sourceOf } from "./sources.ts";

/** `attempt` counts the factorers that have failed so far. */
type Rule = (planner: Planner, request: Request, attempt: number) => Term[];

const PLACES = { round0: "0", round1: "1", round2: "2", round_tens: "-1", round_hundreds: "-2", round_thousands: "-3" };
const ACTIONS: Readonly<Record<string, Rule>> = { note, edit, copy: transfer, move: transfer, delete: remove };

const parts: Rule = (planner, { parts, values }, attempt) => [
  ...[values.sum, values.sum2].flatMap((formula) => formula ? [planner.calculate([{ named: formula }])] : []),
  ...Object.keys(parts).sort((a, b) => Number(a.endsWith("2")) - Number(b.endsWith("2")))
    .flatMap((name) => carryOut(planner, parts[name], attempt)),
];
const arithmetic: Rule = (planner, request) => [planner.calculate(formulaOf(planner, request))];
const statistic: Rule = (planner, request) => [pooled(planner, sourceOf(request), measureOf(request, "sum"))];
const selection: Rule = (planner, request) => {
  const source = sourceOf(request);
  if (!isSingle(source)) throw new Beyond("condition");
  return over(planner, source, measuring(measureOf(request, request.rule === "grouped" ? "sum" : undefined)));
};
const each: Rule = (planner, request) => over(planner, sourceOf(request), measuring(measureOf(request, "sum")));

const RESULTS: Readonly<Record<string, Rule>> = {
  calc: arithmetic,
  story: arithmetic,
  combine: arithmetic,
  stat: statistic,
  table: statistic,
  several: (planner, request) => statisticsOf(request).map((stat) => statisticOf(planner, request, stat)),
  grouped: selection,
  rows: selection,
  each,
  compare: (planner, request) => {
    const end = ["largest", "smallest"].find((flag) => request.flags.has(flag));
    if (!end) throw new Unusable("a comparison without a direction");
    return [planner.calculate(applied(end, each(planner, request, 0)))];
  },
  read,
  list,
  find: search,
  grep: search,
  factor,
  step: (planner, { values }) => [planner.call("factor_step", { n: { named: values.a } })],
  show: parts,
  save: parts,
  round: parts,
  both: parts,
  then: parts,
  follow_up: (planner, request) => request.formula ? arithmetic(planner, request, 0) : [{ given: "earlier" }],
  decline: () => {
    throw new Beyond("unsupported");
  },
  impossible: () => {
    throw new Beyond("condition");
  },
};

function statisticOf(planner: Planner, request: Request, stat: string): Term {
  const measure = measureOf(request);
  return pooled(planner, sourceOf(request), { ...measure, stat, unit: stat === "count" ? measure.unit : undefined });
}

function formulaOf(planner: Planner, request: Request): Term[] {
  const { formula, values, lists, parts } = request;
  if (!formula) throw new Unusable("no formula");
  // A short list has a slot for each number, so its sum is spelled as any other of two or three numbers is.
  if (formula === "sum($numbers)" && lists.numbers?.length < SHORTEST_LIST) {
    return lists.numbers.flatMap((named) => ["+", { named }]).slice(1);
  }
  const results = new Map<string, Term>();
  const resultOf = (name: string): Term => {
    if (name in parts) return carryOut(planner, parts[name], 0)[0];
    return pooled(planner, { named: name === "files" ? lists.files : [values[name]] }, measureOf(request, "sum"));
  };
  return formula.match(/\$\w+|\w+|\S/g)!.flatMap((token): Term[] => {
    if (NUMBER_CONSTANTS.includes(token)) return [{ constant: token }];
    if (FORMULA_WORDS.includes(token)) return [token];
    const name = token.slice(1);
    if (name === "it") return [{ given: "earlier" }];
    const isStatistic = /^(?:max|min|mean|median|total|count)$/.test(name);
    if (isStatistic && !results.has(name)) {
      results.set(name, statisticOf(planner, request, name.replace("total", "sum")));
    }
    if (isStatistic) return [results.get(name)!];
    if (name === "numbers" && lists.numbers) return lists.numbers.flatMap((named) => [",", { named }]).slice(1);
    if (!(name in values || name in parts || name in lists)) throw new Unusable(`${token} is not in the wording`);
    if (!/^(?:file|np|say)/.test(name)) return [{ named: values[name] }];
    if (!results.has(name)) results.set(name, resultOf(name));
    return [results.get(name)!];
  });
}

function placesOf({ values, flags }: Request): Term | undefined {
  const fixed = Object.entries(PLACES).find(([flag]) => flags.has(flag))?.[1];
  return values.places ? { named: values.places } : fixed && { constant: fixed };
}

/** Rounding and saving come after any result in the same way, so the model need not learn them pair by pair. */
function carryOut(planner: Planner, request: Request, attempt: number): Term[] {
  const { rule, values } = request;
  if (rule in ACTIONS) return ACTIONS[rule](planner, request, attempt);
  let results = RESULTS[rule](planner, request, attempt);
  const places = placesOf(request);
  if (places && !request.formula?.includes("round")) {
    if (Object.values(request.parts).some(placesOf)) throw new Unusable("two roundings");
    results = results.map((result) => planner.calculate(applied("round", [result, places])));
  }
  if (results.length === 0) throw new Unusable("no result");
  return values.dest ? [...results, save(planner, request, results)] : results;
}

function factoringIn(request: Request): Request | undefined {
  return request.rule === "factor" ? request : Object.values(request.parts).map(factoringIn).find(Boolean);
}

/** The calls that a request should lead to in a role. Throws `Beyond` if it should be declined. */
export function planFor(request: Request, role: Role, roles: ReadonlyMap<string, Role>, attempt = 0): Plan {
  const planner = new Planner(role, roles);
  const plan = planner.plan(() => carryOut(planner, request, attempt));
  const factoring = factoringIn(request);
  if (factoring && request.rule === "then") throw new Unusable("a re-route would repeat the other request");
  const hasFallback = factoring && planner.delegates && attempt + 1 < factorersOf(factoring).length;
  return hasFallback ? { ...plan, otherwise: planFor(request, role, roles, attempt + 1) } : plan;
}
