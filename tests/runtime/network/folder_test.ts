import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readModel } from "../../../runtime/network/folder.ts";
import { floatsOf } from "../../../runtime/network/safetensors.ts";
import { loadTokenizer } from "../../../runtime/network/tokenizer.ts";
import { largestGap, modelFolder, tinyModel } from "./tiny_model.ts";

Deno.test("a saved model reads back, to 16-bit precision", async () => {
  const model = { ...tinyModel({ tied: false }), metadata: { roles: ["agent"] } };
  await using folder = await modelFolder(model);
  const { weights, ...rest } = await readModel(folder.path);
  assert.deepEqual({ ...rest, weights: model.weights }, model);
  for (const [name, values] of model.weights) assert.ok(largestGap(weights.get(name)!, values) < 3e-4);
});

Deno.test("bfloat16 widens exactly", () => {
  const bytes = new Uint8Array(Uint16Array.of(0x3f80, 0xc049, 0x3e20).buffer);
  assert.deepEqual([...floatsOf({ type: "BF16", dims: [3], bytes }, 1, 2)], [-3.140625, 0.15625]);
});

const edited = (from: string, to: string) => (bytes: Uint8Array) =>
  new TextEncoder().encode(new TextDecoder().decode(bytes).replace(from, to));

const DAMAGE: [string, string, (bytes: Uint8Array) => Uint8Array, RegExp][] = [
  ["truncated weights", "model.safetensors", (bytes) => bytes.subarray(0, -10), /cut short/],
  ["empty weights", "model.safetensors", () => new Uint8Array(), /cut short/],
  ["a flipped bit", "model.safetensors", (bytes) => bytes.with(-50, bytes.at(-50)! ^ 1), /checksum/],
  ["another architecture", "config.json", edited('"llama"', '"gpt2"'), /architecture "gpt2" is not supported/],
  ["a config that does not fit", "config.json", edited('size": 64', 'size": 96'), /calls for \[96,32\]/],
  ["a later format", "bough.json", edited("1", "2"), /format 2.*update Bough/],
  ["a broken tokenizer", "tokenizer.json", (bytes) => bytes.subarray(0, 40), /tokenizer.json/],
];

for (const [name, file, damage, message] of DAMAGE) {
  Deno.test(`a model with ${name} is refused in one line`, async () => {
    await using folder = await modelFolder(tinyModel());
    await Deno.writeFile(`${folder.path}/${file}`, damage(await Deno.readFile(`${folder.path}/${file}`)));
    await assert.rejects(readModel(folder.path), { name: "ModelFileError", message });
    await assert.rejects(readModel(folder.path), { message: /^[^\n]+$/ });
  });
}

Deno.test("any text survives the tokenizer, and never becomes a symbol", async () => {
  await using folder = await modelFolder(tinyModel());
  const { encode, decode, symbol } = await loadTokenizer(folder.path);
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("<file>", " the", " .", "\ufeff", "\r\n", " 's"),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const ids = encode(pieces.join(""));
      assert.equal(decode(ids), pieces.join(""));
      assert.ok(!ids.includes(symbol("<file>")!));
    }),
    { seed: 1 },
  );
  assert.equal(decode([...encode("é the"), symbol("<12>")!, ...encode(" cat")]), "é the<12> cat");
  assert.equal(symbol("the"), undefined);
});
