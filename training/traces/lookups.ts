import { MARKS } from "../../runtime/models/local/symbols.ts";
import type { Request } from "../tasks/request.ts";
import { applied, pooled } from "./measures.ts";
import { Beyond, type Planner, type Term } from "./plan.ts";
import { over, type Source, sourceOf } from "./sources.ts";

function counted(planner: Planner, { flags }: Request, lists: Term[]): Term[] {
  return flags.has("count") ? [planner.calculate(applied("count", lists))] : lists;
}

export function read(planner: Planner, request: Request): Term[] {
  const { values, flags } = request;
  const count = (name: string): Term | undefined =>
    name in values ? { named: values[name] } : flags.has(`${name}1`) ? { constant: "1" } : undefined;
  const [last, from, to] = [
    count("last"),
    count("from") ?? count("line"),
    count("to") ?? count("line") ?? count("first"),
  ];
  const range = Object.entries({ from, to, last }).flatMap(([name, term]) => term ? [name, term] : []);
  return over(planner, sourceOf(request), {
    words: ["read", ...range.length > 0 ? ["lines", ...range, "of"] : []],
    run: (files, path) => files.call("read", { path, from, to, last }),
  });
}

export function list(planner: Planner, request: Request): Term[] {
  const { set, except } = sourceOf(request);
  if (except) throw new Beyond("condition");
  return counted(planner, request, [planner.call("list", { pattern: set === MARKS.all ? undefined : set })]);
}

export function search(planner: Planner, request: Request): Term[] {
  const given = sourceOf(request);
  const source: Source = given.set || given.named.length > 0
    ? given
    : { named: [], set: MARKS.all, except: given.except };
  const text = { verbatim: request.values.text };
  const show = request.rule === "find" ? "files" : "lines";
  if (show === "lines" && request.flags.has("count") && !source.set) {
    return [pooled(planner, source, { stat: "count", unit: "lines", where: [{ test: "contains", value: text }] })];
  }
  const found = over(planner, source, {
    words: ["find", show, "containing", text, "in"],
    takesSets: true,
    run: (files, path) => files.call("search", { text, path, show }),
  });
  return counted(planner, request, found);
}
