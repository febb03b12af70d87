/** Bounds the memory of one pass. */
const MAX_PASS_TOKENS = 512;
/** A pass of its own costs about as much as this many tokens of padding. */
const MAX_PADDING = 16;

/** Groups requests of similar length, since every row of a pass is padded to its longest. */
export function intoPasses<T extends { readonly tokens: readonly number[] }>(requests: readonly T[]): T[][] {
  const passes: T[][] = [];
  for (const request of requests.toSorted((a, b) => a.tokens.length - b.tokens.length)) {
    const pass = passes.at(-1) ?? [];
    const { length } = request.tokens;
    const padding = pass.reduce((sum, { tokens }) => sum + length - tokens.length, 0);
    if (pass.length > 0 && padding <= MAX_PADDING && (pass.length + 1) * length <= MAX_PASS_TOKENS) pass.push(request);
    else passes.push([request]);
  }
  return passes;
}
