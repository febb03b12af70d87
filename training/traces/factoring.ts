import { type Request, Unusable } from "../tasks/request.ts";
import { Beyond, type Planner, type Term } from "./plan.ts";

function primeCount(n: number): number {
  let count = 0;
  for (let prime = 2; n > 1; prime++) for (; n % prime === 0; n /= prime) count++;
  return count;
}

function factorSteps(planner: Planner, digits: string): Term[] {
  if (Number(digits) > 10 ** 6) throw new Unusable("far too large");
  let n: Term = { named: digits };
  return Array.from({ length: Math.max(1, primeCount(Number(digits))) }, () => {
    const step = planner.call("factor_step", { n }) as Extract<Term, { result: unknown }>;
    n = { ...step, field: "remaining" };
    return { ...step, field: "factor" };
  });
}

/** The factorers to ask, in order. Unless the task names one, the quick one is tried first. */
export function factorersOf({ values: { role, role2 } }: Request): string[] {
  return role ? [role, ...role2 ? [role2] : []] : ["quick_factorer", role2 ?? "thorough_factorer"];
}

export function factor(planner: Planner, request: Request, attempt: number): Term[] {
  const digits = request.values.a;
  if (digits === undefined) throw new Unusable("nothing to factor");
  if (!planner.delegates) {
    if (request.values.role) throw new Beyond("unsupported");
    return factorSteps(planner, digits);
  }
  const role = factorersOf(request)[attempt];
  return [planner.ask(role, ["factor", { named: digits }], (factorer) => factorSteps(factorer, digits))];
}
