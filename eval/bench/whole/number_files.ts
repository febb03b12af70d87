import type { Files } from "../../../runtime/folder.ts";
import { Random } from "../../../training/tasks/random.ts";
import { sum } from "../rig.ts";

export const DEMO_TASK = "add up the numbers in week1.txt, week2.txt and week3.txt";

/** week1.txt, week2.txt and so on, of 10 to 15 numbers each. */
export function numberFiles(count: number): { files: Files; total: string } {
  const random = new Random(count);
  const numbers = Array.from({ length: count }, () => random.several(10, 15, () => random.integer(1, 999)));
  return {
    files: Object.fromEntries(numbers.map((own, index) => [`week${index + 1}.txt`, `${own.join("\n")}\n`])),
    total: String(sum(numbers.flat())),
  };
}
