import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

/** Gives numbers from 0 up to 1. */
export type Uniform = () => number;

export function seeded(seed: number): Uniform {
  const generator = mersenne(seed);
  return () => uniformFloat64(generator);
}

/** Values spread evenly around zero, with the given standard deviation. */
export function noise(uniform: Uniform, length: number, deviation: number): Float32Array {
  return new Float32Array(length).map(() => (2 * uniform() - 1) * Math.sqrt(3) * deviation);
}

/** The numbers below `count`, in a random order. */
export function permutation(uniform: Uniform, count: number): Uint32Array {
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) {
    const other = Math.floor(uniform() * (i + 1));
    order[i] = order[other];
    order[other] = i;
  }
  return order;
}
