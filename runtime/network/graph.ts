/** The name of a tensor in a graph. */
export type Value = string;

export type ElementType = "float32" | "int64" | "int8" | "uint8";
export type TensorData = Float32Array | BigInt64Array | Int8Array | Uint8Array;
/** A bare number is an integer. */
export type Attribute = number | string | readonly number[] | { readonly float: number };
export type Attributes = Readonly<Record<string, Attribute>>;

export interface Node {
  /** An ONNX operator, after its domain and a colon where it is not a standard one. */
  readonly op: string;
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  readonly attributes: Attributes;
}

export interface Tensor {
  readonly data: TensorData;
  readonly dims: readonly number[];
}

/** An input or output. A name among the dimensions stands for a size that varies. */
export interface Port {
  readonly type: ElementType;
  readonly dims?: readonly (number | string)[];
}

export function elementType(data: TensorData): ElementType {
  if (data instanceof Float32Array) return "float32";
  if (data instanceof BigInt64Array) return "int64";
  return data instanceof Int8Array ? "int8" : "uint8";
}

/**
 * An ONNX graph in the making. Asking twice for the same operation gives the same value, and what no output needs is
 * dropped, so callers say what they mean and need not share intermediate values.
 */
export class Graph {
  readonly inputs = new Map<Value, Port>();
  readonly outputs = new Map<Value, Port>();
  readonly constants = new Map<Value, Tensor>();
  readonly #nodes = new Map<string, Node>();

  input(name: string, type: ElementType, dims?: Port["dims"]): Value {
    this.inputs.set(name, { type, dims });
    return name;
  }

  output(name: string, value: Value, dims?: Port["dims"]): void {
    this.#nodes.set(name, { op: "Identity", inputs: [value], outputs: [name], attributes: {} });
    this.outputs.set(name, { type: "float32", dims });
  }

  constant(name: string, data: TensorData, dims: readonly number[]): Value {
    this.constants.set(name, { data, dims });
    return name;
  }

  scalar(value: number): Value {
    return this.constant(`scalar_${value}`, Float32Array.of(value), []);
  }

  integers(...values: number[]): Value {
    return this.constant(`integers_${values.join("_")}`, BigInt64Array.from(values, BigInt), [values.length]);
  }

  /** An operator with several outputs. */
  ops(op: string, inputs: readonly Value[], attributes: Attributes, count: number): readonly Value[] {
    const key = `${op} ${inputs} ${JSON.stringify(attributes)}`;
    if (!this.#nodes.has(key)) {
      const outputs = Array.from({ length: count }, (_, index) => `${op}_${this.#nodes.size}_${index}`);
      this.#nodes.set(key, { op, inputs, outputs, attributes });
    }
    return this.#nodes.get(key)!.outputs;
  }

  op(op: string, inputs: readonly Value[], attributes: Attributes = {}): Value {
    return this.ops(op, inputs, attributes, 1)[0];
  }

  add(a: Value, b: Value): Value {
    return this.op("Add", [a, b]);
  }

  sub(a: Value, b: Value): Value {
    return this.op("Sub", [a, b]);
  }

  mul(a: Value, b: Value): Value {
    return this.op("Mul", [a, b]);
  }

  div(a: Value, b: Value): Value {
    return this.op("Div", [a, b]);
  }

  reshape(x: Value, ...dims: number[]): Value {
    return this.op("Reshape", [x, this.integers(...dims)]);
  }

  /** The nodes that the outputs need, in order, and every value that those read. */
  needed(): { nodes: Node[]; values: Set<Value> } {
    const values = new Set(this.outputs.keys());
    const nodes = [...this.#nodes.values()].reverse().filter((node) => {
      const needed = node.outputs.some((output) => values.has(output));
      if (needed) node.inputs.forEach((input) => values.add(input));
      return needed;
    });
    return { nodes: nodes.reverse(), values };
  }
}
