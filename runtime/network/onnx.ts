import proto, { type onnx } from "onnx-proto";
import { type Attribute, elementType, type Graph, type Node, type Port, type Value } from "./graph.ts";
import { bytesOf } from "./safetensors.ts";

/** The first operator set with RMSNormalization, RotaryEmbedding and Attention, and the file version it came with. */
const OPSET = 23;
const IR_VERSION = 11;
const INLINE_BYTES = 1024;

const { AttributeProto: { AttributeType }, ModelProto, TensorProto: { DataLocation, DataType } } = proto.onnx;
const DATA_TYPES = { float32: DataType.FLOAT, int64: DataType.INT64, int8: DataType.INT8, uint8: DataType.UINT8 };

export interface EncodedGraph {
  readonly model: Uint8Array;
  /** The large constants that the model refers to by name. */
  readonly externalData: { path: string; data: Uint8Array }[];
}

function attribute(name: string, value: Attribute): onnx.IAttributeProto {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: value };
  if (typeof value === "string") return { name, type: AttributeType.STRING, s: new TextEncoder().encode(value) };
  if ("float" in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: [...value] };
}

function node({ op, inputs, outputs, attributes }: Node): onnx.INodeProto {
  const [opType, domain = ""] = op.split(":").reverse();
  return {
    name: outputs[0],
    opType,
    domain,
    input: [...inputs],
    output: [...outputs],
    attribute: Object.entries(attributes).map(([name, value]) => attribute(name, value)),
  };
}

function port([name, { type, dims }]: [Value, Port]): onnx.IValueInfoProto {
  const shape = dims && { dim: dims.map((dim) => typeof dim === "number" ? { dimValue: dim } : { dimParam: dim }) };
  return { name, type: { tensorType: { elemType: DATA_TYPES[type], shape } } };
}

/** Serialises a graph. Unless it must stand alone, the weights stay outside it, which saves copying them twice. */
export function encodeGraph(graph: Graph, { standalone = false } = {}): EncodedGraph {
  const { nodes, values } = graph.needed();
  const externalData: EncodedGraph["externalData"] = [];
  const initializer = [...graph.constants].filter(([name]) => values.has(name)).map(([name, { data, dims }]) => {
    const tensor = { name, dims: [...dims], dataType: DATA_TYPES[elementType(data)] };
    // Integers are sizes and axes, which onnxruntime reads before it loads anything external.
    const inline = standalone || data instanceof BigInt64Array || data.byteLength <= INLINE_BYTES;
    if (inline) return { ...tensor, rawData: bytesOf(data) };
    externalData.push({ path: name, data: bytesOf(data) });
    return { ...tensor, dataLocation: DataLocation.EXTERNAL, externalData: [{ key: "location", value: name }] };
  });
  const encoded = nodes.map(node);
  const domains = new Set(encoded.map(({ domain }) => domain));
  const model = ModelProto.encode({
    irVersion: IR_VERSION,
    producerName: "bough",
    opsetImport: [...domains].map((domain) => ({ domain, version: domain ? 1 : OPSET })),
    graph: {
      name: "llama",
      node: encoded,
      initializer,
      input: [...graph.inputs].filter(([name]) => values.has(name)).map(port),
      output: [...graph.outputs].map(port),
    },
  }).finish();
  return { model, externalData };
}
