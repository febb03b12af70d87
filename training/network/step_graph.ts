import type { Model } from "../../runtime/network/folder.ts";
import { Graph, type Value } from "../../runtime/network/graph.ts";
import { sizeOf } from "../../runtime/network/safetensors.ts";
import { weightDims } from "../../runtime/network/shape.ts";
import { type Bank, stateName } from "./banks.ts";
import { addLoss, type Loss } from "./loss_graph.ts";
import { adam, muon } from "./optimisers.ts";

const MAX_GRADIENT_NORM = 1;

function stateOf(graph: Graph, bank: Bank, width: number): Value[] {
  const dims = bank.kind === "embeddings" ? ["words", width] : [bank.state[0].length];
  return bank.state.map((_, part) => graph.input(stateName(bank, part), "float32", dims));
}

function membersOf(graph: Graph, bank: Bank, weights: Value): [string, Value][] {
  if (bank.kind === "embeddings") return [[bank.name, weights]];
  const members = [...bank.members];
  const sizes = graph.integers(...members.map(([, dims]) => sizeOf(dims)));
  const pieces = graph.ops("Split", [weights, sizes], {}, members.length);
  return members.map(([name, dims], index) => [name, graph.reshape(pieces[index], ...dims)]);
}

/** A graph whose output is the loss. The banks are inputs, and any weight outside them is a constant. */
export function lossGraph({ shape, weights }: Model, banks: readonly Bank[]): Loss & { graph: Graph } {
  const graph = new Graph();
  const values = new Map(banks.flatMap((bank) => membersOf(graph, bank, stateOf(graph, bank, shape.width)[0])));
  for (const [name, dims] of weightDims(shape)) {
    if (!values.has(name)) values.set(name, graph.constant(name, weights.get(name)!, dims));
  }
  const { loss, gradients } = addLoss(graph, shape, values);
  graph.output("loss", loss);
  return { graph, loss, gradients };
}

/** The gradient of a bank's weights, laid out as they are. */
function bankGradient(graph: Graph, bank: Bank, gradients: Loss["gradients"]): Value {
  if (bank.kind === "embeddings") return gradients.get(bank.name)!;
  return graph.op("Concat", [...bank.members.keys()].map((name) => graph.reshape(gradients.get(name)!, -1)), {
    axis: 0,
  });
}

/**
 * A whole training step: forward, backward, clipping and the optimisers. Each part of each bank's state comes in under
 * its name, and goes out under `next.` and that name. A bank's rate comes in as `rate.` and its kind.
 */
export function stepGraph(model: Model, banks: readonly Bank[], weightDecay: number): Graph {
  const { graph, gradients } = lossGraph(model, banks);
  const raw = banks.map((bank) => bankGradient(graph, bank, gradients));
  const squares = raw.map((gradient) => graph.op("ReduceSumSquare", [gradient], { keepdims: 0 }));
  const norm = graph.op("Sqrt", [graph.op("Sum", squares)]);
  const limit = graph.scalar(MAX_GRADIENT_NORM);
  const clip = graph.div(limit, graph.op("Max", [norm, limit]));
  graph.output("gradient_norm", norm);

  const step = graph.input("step", "float32", []);
  banks.forEach((bank, index) => {
    const [weights, ...previous] = stateOf(graph, bank, model.shape.width);
    const gradient = graph.mul(raw[index], clip);
    const { direction, moments } = bank.kind === "matrices"
      ? muon(graph, gradient, previous, bank.stack)
      : adam(graph, gradient, previous, step);
    const rate = graph.input(`rate.${bank.kind}`, "float32", bank.kind === "embeddings" ? ["words", 1] : []);
    // Gains and embeddings do not decay: it would pull them from a good start towards zero, the common words most.
    const decays = bank.kind === "matrices" || bank.kind === "adapters";
    const kept = decays
      ? graph.mul(weights, graph.sub(graph.scalar(1), graph.mul(rate, graph.scalar(weightDecay))))
      : weights;
    [graph.sub(kept, graph.mul(direction, rate)), ...moments].forEach((value, part) =>
      graph.output(`next.${stateName(bank, part)}`, value)
    );
  });
  return graph;
}
