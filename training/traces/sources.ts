import { MARKS } from "../../runtime/models/local/symbols.ts";
import { type Request, Unusable } from "../tasks/request.ts";
import { Beyond, type Planner, type Term } from "./plan.ts";

/** The files that a request is about: some by name, or a set. */
export interface Source {
  readonly named: readonly string[];
  readonly set?: Term;
  readonly except?: string;
}

/** Work on one file: the words that ask a files subagent for it, which the file's name ends, and the calls. */
export interface Job {
  readonly words: readonly Term[];
  readonly changes?: boolean;
  /** Whether its tool takes a pattern in place of one file. */
  readonly takesSets?: boolean;
  run(planner: Planner, file: Term): Term;
}

export function sourceOf({ values, lists, flags }: Request): Source {
  const { glob, prefix, suffix, infix, ext, folder, except } = values;
  const named = [
    ...Object.keys(values).flatMap((name) => /^file\d?$/.test(name) ? values[name] : []),
    ...lists.files ?? [],
  ];
  const patterns: (Term | "" | undefined)[] = [
    glob && { named: glob },
    prefix && { pattern: "<prefix>", of: prefix },
    suffix && { pattern: "<suffix>", of: suffix },
    infix && { pattern: "<infix>", of: infix },
    ext && { pattern: "<extension>", of: ext },
  ];
  const [pattern, another] = patterns.filter((term) => term !== undefined);
  const within = folder === undefined ? undefined : { named: folder, orWords: true };
  const set = within && pattern
    ? { within, set: pattern }
    : within ?? pattern ?? (flags.has("all") ? MARKS.all : undefined);
  if (another || set && named.length > 0) throw new Unusable("two sources");
  return { named, set, except };
}

export function isSingle({ named }: Source): boolean {
  return named.length === 1;
}

/** Does a job on each file. A fan-out gives one list; one context gives a result for each file. */
export function over(planner: Planner, source: Source, job: Job): Term[] {
  const { named, set, except } = source;
  const { words, changes } = job;
  if (!set && named.length === 0) throw new Unusable("no source");
  const whole = isSingle(source) ? { named: named[0] } : job.takesSets && !except ? set : undefined;
  if (!planner.delegates) {
    if (set && !whole) throw new Beyond("condition");
    return (whole ? [whole] : named.map((name) => ({ named: name }))).map((file) => job.run(planner, file));
  }
  // A fan-out looks in sub-folders too, which a change to "all but one" must not.
  if (except && changes) throw new Beyond("condition");
  const work = (files: Planner): Term[] => [job.run(files, { given: "fanned" })];
  if (whole) return [planner.ask("files", [...words, whole], work, { changes })];
  const each = [set ?? { files: named }];
  return [planner.ask("files", words, work, { each, except: except ? [{ named: except }] : undefined, changes })];
}
