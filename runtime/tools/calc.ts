import * as v from "valibot";
import { Evaluation } from "../calculator/evaluate.ts";
import { labelOf } from "../calculator/label.ts";
import { calculationError, FUNCTIONS, parseExpression } from "../calculator/parse.ts";
import { defineTool, inputsArgument, textArgument, type Tool } from "./tool.ts";

export const CALC: Tool = defineTool({
  name: "calc",
  description:
    `Exact arithmetic: + - * / ^ mod, brackets, percentages (50 + 20%, 20% of 50), ${FUNCTIONS.join(", ")}. ` +
    "Pass earlier results as inputs instead of copying their numbers.",
  args: {
    expression: textArgument("Such as 58 * 77, round(mean(a), 2) or sum(a) - sum(b)", "expression"),
    inputs: v.optional(inputsArgument("The names in the expression: numbers, lists, tables or files")),
  },
  async run({ expression: text, inputs = {} }, context) {
    const limit = context.limits.expressionLength;
    if (text.length > limit) {
      throw calculationError(`the expression has ${text.length} characters, and the limit is ${limit}`);
    }
    const expression = parseExpression(text, Object.keys(inputs));
    const evaluation = new Evaluation(inputs, context);
    const value = await evaluation.value(expression);
    const { files, warnings } = evaluation;
    return { value, label: labelOf(expression, text, evaluation), files: [...files], warnings: [...warnings] };
  },
});
