import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { readModel } from "../../../runtime/network/folder.ts";
import { FINAL_NORM, weightName } from "../../../runtime/network/shape.ts";
import { exportModel } from "../../../training/network/mod.ts";
import { largestGap, modelFolder, tinyModel } from "../../runtime/network/tiny_model.ts";
import reference from "../../runtime/network/transformers_logits.json" with { type: "json" };

Deno.env.set("ORT_DISABLE_TELEMETRY", "1");
const { InferenceSession, Tensor } = await import("onnxruntime-node");
const row = (values: number[]) => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);

for (const [int8, tolerance] of [[false, 2e-5], [true, 0.05]] as const) {
  Deno.test(`a ${int8 ? "quantised" : "plain"} ONNX export decodes with a cache, as transformers does`, async () => {
    const [{ shape, logits }] = reference.cases;
    await using source = await modelFolder(tinyModel(shape));
    await using out = await modelFolder();
    assert.ok((await exportModel(source.path, out.path, { int8 })).includes("model.onnx"));
    assert.deepEqual(await readModel(out.path), await readModel(source.path));

    const session = await InferenceSession.create(`${out.path}/model.onnx`, { intraOpNumThreads: 1 });
    const caches = session.inputNames.filter((name) => name.startsWith("past"));
    let outputs: Awaited<ReturnType<typeof session.run>> = {};
    for (const [from, to] of [[0, 30], [30, 40]]) {
      const past = (name: string) =>
        outputs[name.replace("past_key_values", "present")] ?? new Tensor(new Float32Array(), [1, 2, 0, 8]);
      outputs = await session.run({
        ...Object.fromEntries(caches.map((name) => [name, past(name)])),
        input_ids: row(reference.tokens.slice(from, to)),
        position_ids: row([...reference.tokens.keys()].slice(from, to)),
        attention_mask: row(new Array(to).fill(1)),
      });
    }
    await session.release();
    const last = (outputs.logits.data as Float32Array).subarray(-288);
    assert.ok(largestGap(reference.candidates.map((token) => last[token]), logits) < tolerance);
  });
}

Deno.test("a GGUF export holds the weights where its table says, with rotated features side by side", async () => {
  await using source = await modelFolder(tinyModel());
  await using out = await modelFolder();
  await exportModel(source.path, out.path);
  const { weights } = await readModel(source.path);
  const file = Buffer.from(await Deno.readFile(`${out.path}/model.gguf`));
  assert.deepEqual([file.toString("latin1", 0, 4), file.readUInt32LE(4), file.readUInt32LE(8)], ["GGUF", 3, 20]);
  // A table entry is a name, a rank, the dimensions, a type and an offset.
  const entryEnd = (name: string, rank: number) => file.indexOf(name) + name.length + 4 + 8 * rank + 4 + 8;
  const data = Math.ceil(entryEnd("blk.1.ffn_down.weight", 2) / 32) * 32;
  const start = (name: string, rank: number) => data + file.readUInt32LE(entryEnd(name, rank) - 8);
  assert.equal(file.readFloatLE(start("output_norm.weight", 1)), weights.get(FINAL_NORM)![0]);
  const secondRow = new Float16Array(file.buffer, file.byteOffset + start("blk.1.attn_k.weight", 2) + 64, 32);
  assert.deepEqual([...secondRow], [...weights.get(weightName(1, "key"))!.subarray(4 * 32, 5 * 32)]);
});

Deno.test("an export overwrites nothing, and a bad model leaves no folder", async () => {
  await using source = await modelFolder(tinyModel());
  await assert.rejects(exportModel(source.path, source.path), { name: "ExportError", message: /new or an empty/ });
  await assert.rejects(exportModel(`${source.path}/none`, `${source.path}/out`), { name: "ModelFileError" });
  assert.ok(!existsSync(`${source.path}/out`));
});
