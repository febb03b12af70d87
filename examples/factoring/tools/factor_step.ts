const LARGEST = 100_000;

export default {
  description: "Divides the smallest prime factor out of n, and gives that factor and what remains.",
  parameters: {
    type: "object",
    properties: { n: { type: "integer", description: "The number to divide." } },
    required: ["n"],
  },
  run({ n }: { n: number }): { factor: number; remaining: number } {
    if (n <= 1) throw new RangeError(`n must be greater than 1 to factor; got ${n}`);
    if (n > LARGEST) throw new RangeError(`n must be at most ${LARGEST}; got ${n}`);
    for (let factor = 2; factor * factor <= n; factor++) {
      if (n % factor === 0) return { factor, remaining: n / factor };
    }
    return { factor: n, remaining: 1 };
  },
};
