interface Terms {
  amount: number;
  rate: number;
  term: number;
  unit: "years" | "months";
}

function toCents(amount: number): number {
  return Number(amount.toFixed(2));
}

export default {
  description: "Gives the monthly payment of a fixed-rate repayment loan, and the interest paid over its whole term.",
  parameters: {
    type: "object",
    properties: {
      amount: { type: "number", exclusiveMinimum: 0, description: "What is borrowed." },
      rate: { type: "number", minimum: 0, maximum: 100, description: "The yearly interest rate, in percent." },
      term: { type: "number", exclusiveMinimum: 0, description: "How long it runs." },
      unit: { enum: ["years", "months"], description: "The term's unit." },
    },
    required: ["amount", "rate", "term", "unit"],
  },
  run({ amount, rate, term, unit }: Terms): { payment: number; interest: number } {
    const months = unit === "years" ? 12 * term : term;
    if (!Number.isInteger(months)) throw new RangeError(`the term must be a whole number of months; got ${months}`);
    if (rate === 0) return { payment: toCents(amount / months), interest: 0 };
    const monthlyRate = rate / 100 / 12;
    const payment = toCents(amount * monthlyRate / (1 - (1 + monthlyRate) ** -months));
    return { payment, interest: toCents(payment * months - amount) };
  },
};
