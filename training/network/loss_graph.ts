import { commonPrimitives, decoder } from "../../runtime/network/decoder.ts";
import type { Graph, Value } from "../../runtime/network/graph.ts";
import { EMBEDDING, outputLayer, type Shape } from "../../runtime/network/shape.ts";
import { DERIVATIVES, type TrainingFrame, type TrainingPrimitives } from "./derivatives.ts";
import { adapt } from "./lora.ts";
import { maskedAttention } from "./masked_attention.ts";

export interface Loss {
  /** The mean over the batch's learned tokens. */
  readonly loss: Value;
  /** The loss's gradient by each weight, under that weight's name. */
  readonly gradients: ReadonlyMap<Value, Value>;
}

interface Recorded {
  readonly name: keyof TrainingPrimitives;
  readonly args: readonly unknown[];
  readonly output: Value;
}

function trainingPrimitives(frame: TrainingFrame): TrainingPrimitives {
  const { graph, picked } = frame;
  return {
    ...commonPrimitives(frame),
    attend: (query, key, value) => maskedAttention(frame, query, key, value).output,
    pick: (x) => graph.op("Gather", [x, picked]),
    embed: (table, tokens) => graph.op("Gather", [table, tokens]),
    crossEntropy(logits, targets): Value {
      const chosen = graph.op("GatherElements", [graph.op("LogSoftmax", [logits]), targets], { axis: 1 });
      return graph.op("Neg", [graph.op("ReduceSum", [chosen], { keepdims: 0 })]);
    },
  };
}

/** The same primitives, but each call is noted on the tape. */
function recording(primitives: TrainingPrimitives, tape: Recorded[]): TrainingPrimitives {
  const names = Object.keys(primitives) as (keyof TrainingPrimitives)[];
  return Object.fromEntries(names.map((name) => [name, (...args: unknown[]): Value => {
    const output: Value = Reflect.apply(primitives[name], undefined, args);
    tape.push({ name, args, output });
    return output;
  }])) as Record<keyof TrainingPrimitives, (...args: unknown[]) => Value>;
}

function backpropagate(frame: TrainingFrame, tape: readonly Recorded[], seed: Value): Map<Value, Value> {
  const gradients = new Map([[tape.at(-1)!.output, seed]]);
  for (const { name, args, output } of tape.toReversed()) {
    const parts: Value[] = Reflect.apply(DERIVATIVES[name], undefined, [frame, gradients.get(output), ...args]);
    parts.forEach((part, index) => {
      const input = args[index] as Value;
      const earlier = gradients.get(input);
      gradients.set(input, earlier ? frame.graph.add(earlier, part) : part);
    });
  }
  return gradients;
}

/**
 * Adds the forward and backward passes to a graph. `weights` gives the value that holds each named weight,
 * LoRA adapters included. A token table has only the rows of the batch's own vocabulary.
 */
export function addLoss(graph: Graph, shape: Shape, weights: ReadonlyMap<string, Value>): Loss {
  const positions = graph.input("positions", "int64", ["rows", "length"]);
  const tokens = graph.input("tokens", "int64", ["tokens"]);
  const targets = graph.input("targets", "int64", ["predictions", 1]);
  const frame = { graph, shape, positions, picked: graph.input("picked", "int64", ["predictions"]) };
  const tape: Recorded[] = [];
  const recorded = recording(trainingPrimitives(frame), tape);
  const valueOf = (name: string): Value => weights.get(name)!;
  const primitives = adapt({
    ...recorded,
    norm: (x, gain) => recorded.norm(x, valueOf(gain)),
    linear: (x, weight) => recorded.linear(x, valueOf(weight)),
  }, (name) => weights.has(name));

  const states = decoder(shape, primitives, recorded.embed(valueOf(EMBEDDING), tokens));
  const total = recorded.crossEntropy(primitives.linear(states, outputLayer(shape)), targets);
  const share = graph.op("Reciprocal", [graph.op("Cast", [graph.op("Size", [frame.picked])], { to: 1 })]);
  const gradients = backpropagate(frame, tape, share);
  return {
    loss: graph.mul(total, share),
    gradients: new Map(weights.entries().map(([name, value]) => [name, gradients.get(value)!])),
  };
}
