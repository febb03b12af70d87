import { type Request, Unusable } from "../tasks/request.ts";
import type { Planner, Term } from "./plan.ts";
import { isSingle, over, sourceOf } from "./sources.ts";

export function save(planner: Planner, { values, flags }: Request, contents: readonly Term[]): Term {
  const content = contents.length === 1 ? contents[0] : { joined: contents };
  if (!flags.has("append")) {
    const args = { path: { named: values.dest }, content, overwrite: flags.has("overwrite") };
    return planner.call("write", args, { changes: true });
  }
  return over(planner, { named: [values.dest] }, {
    words: ["append", ...contents.flatMap((term) => ["and", term]).slice(1), "to"],
    changes: true,
    run: (files, path) => files.call("append", { path, content }, { changes: true }),
  })[0];
}

export function note(planner: Planner, request: Request): Term[] {
  const { note, a, dest } = request.values;
  if (!dest || !(note ?? a)) throw new Unusable("a note without its text or file");
  return [save(planner, request, [note ? { verbatim: note } : { named: a }])];
}

export function transfer(planner: Planner, request: Request): Term[] {
  const { rule: tool, values: { dest, into }, flags } = request;
  const source = sourceOf(request);
  if (!into && !(dest && isSingle(source))) throw new Unusable("no destination that fits");
  if (flags.has("append")) {
    const contents = over(planner, source, { words: ["read"], run: (files, path) => files.call("read", { path }) });
    return [save(planner, request, contents)];
  }
  const to: Term = into ? { pattern: "<into>", of: into } : { named: dest };
  const overwrite = flags.has("overwrite");
  return over(planner, source, {
    words: [tool, ...overwrite ? ["with", "overwrite"] : [], "to", to, "from"],
    changes: true,
    takesSets: true,
    run: (files, path) => files.call(tool, { path, to, overwrite }, { changes: true }),
  });
}

export function remove(planner: Planner, request: Request): Term[] {
  return over(planner, sourceOf(request), {
    words: ["delete"],
    changes: true,
    takesSets: true,
    run: (files, path) => files.call("delete", { path }, { changes: true }),
  });
}

export function edit(planner: Planner, request: Request): Term[] {
  const { old, new: fresh, a, b } = request.values;
  const [find, replace]: Term[] = [{ verbatim: old ?? a }, { verbatim: fresh ?? b }];
  return over(planner, sourceOf(request), {
    words: ["replace", find, "with", replace, "in"],
    changes: true,
    run: (files, path) => files.call("edit", { path, find, replace }, { changes: true }),
  });
}
