import type { Progress, Summary } from "../../training/network/mod.ts";
import { bar, sparkline } from "./progress.ts";

const CURVE_WIDTH = 40;
const MOST_POINTS = 2_000;

/** Turns each report of progress into the lines of the live display. */
export function trainingLines(): (progress: Progress) => () => string[] {
  let curve: number[] = [];
  let stride = 1;
  return ({ step, fraction, loss, heldOutLoss, tokensPerSecond, secondsLeft }) => {
    if (loss && step % stride === 0) curve.push(loss);
    if (curve.length > MOST_POINTS) [curve, stride] = [curve.filter((_, index) => index % 2 === 0), stride * 2];
    const left = `${Math.floor(secondsLeft / 60)}:${String(Math.floor(secondsLeft % 60)).padStart(2, "0")} left`;
    return () => [
      `${bar(fraction)} · step ${step} · ${Math.round(tokensPerSecond)} tokens/s · ${left}`,
      `loss ${sparkline(curve, CURVE_WIDTH)} ${loss?.toFixed(4) ?? "-"} · held out ${heldOutLoss?.toFixed(4) ?? "-"}`,
    ];
  };
}

export function summaryText({ steps, examples, passes, minutes }: Summary): string {
  return `${steps} steps, ${examples} examples, ${passes.toFixed(2)} passes, ${minutes.toFixed(1)} minutes`;
}
