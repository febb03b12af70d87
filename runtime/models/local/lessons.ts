import * as v from "valibot";

const Probability = v.pipe(v.number(), v.minValue(0), v.maxValue(1));

/** What a model's bough.json says that it was taught. A pretrained model that Bough has not tuned says nothing. */
export const Lessons = v.object({
  roles: v.optional(v.array(v.string())),
  /** The words of its wordings, commonest first, with spaces between. */
  words: v.optional(v.string(), ""),
  /** The words, beyond the built-in ones, in which its agent asks a role that a user taught it. */
  taskWords: v.optional(v.array(v.string()), []),
  confidence: v.optional(v.object({ move: Probability, formula: Probability, destructive: Probability }), {
    move: 0.7,
    formula: 0.8,
    destructive: 0.9,
  }),
});
export type Lessons = v.InferOutput<typeof Lessons>;
