import assert from "node:assert/strict";
import { numberWords } from "../../runtime/number_words.ts";

Deno.test("numbers in words are read, and neighbours stay apart", () => {
  const cases = {
    "Twenty-three and sixty four": ["23", "64"],
    "add five and seven": ["5", "7"],
    "three hundred and twelve times a dozen": ["312", "12"],
    "two hundred and three hundred": ["200", "300"],
    "two thousand five hundred and six": ["2506"],
    "one thousand and two thousand": ["1000", "2000"],
    "fifteen hundred": ["1500"],
    "two point five, three and a half, half a dozen": ["2.5", "3.5", "6"],
    "1.5 million": ["1500000"],
    "nought point six, point oh five, 2.5k": ["0.6", "0.05", "2500"],
    "someone often weighs stones": [],
  };
  for (const [text, digits] of Object.entries(cases)) {
    assert.deepEqual(numberWords(text).map((found) => found.digits), digits, text);
  }
});
