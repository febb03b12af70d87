export { type CallJson, type RunJson, runJson } from "./json.ts";
export { rollout } from "./rollout.ts";
export { showValue } from "./show_value.ts";
export { changedFiles, type TokenTotals, tokenTotals } from "./totals.ts";
