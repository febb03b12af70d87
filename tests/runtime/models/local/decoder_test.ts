import assert from "node:assert/strict";
import { Decoder, NetworkWriter } from "../../../../runtime/models/local/decoder.ts";
import { Encoder } from "../../../../runtime/models/local/encoder.ts";
import { loadNetwork, type Network } from "../../../../runtime/network/mod.ts";
import { createTokenizer } from "../../../../runtime/network/tokenizer.ts";
import { Random } from "../../../../training/tasks/random.ts";
import { modelFolder, tinyModel } from "../../network/tiny_model.ts";

const SYMBOLS = [..."abcdefgh"].map((letter) => `<${letter}>`);
const MODEL = tinyModel({ context: 24 }, SYMBOLS);
const ENCODER = new Encoder(createTokenizer(MODEL.tokenizer), []);

function counting(network: Network) {
  const count = { passes: 0 };
  const open: Network["open"] = () => {
    const { extend, close } = network.open();
    return { close, extend: (...args) => (count.passes++, extend(...args)) };
  };
  const closed = SYMBOLS.slice(0, 3).flatMap((symbol) => ENCODER.encode(symbol));
  return { count, decoder: new Decoder({ ...network, open }, ENCODER, closed, network.shape.context) };
}

/** Half the runs' options are the usual ones, so that guesses are now right and now wrong. */
async function write(decoder: Decoder, seed: number) {
  const random = new Random(seed);
  const writer = new NetworkWriter(decoder);
  writer.read(random.several(3, 8, () => random.pick(SYMBOLS)));
  const chosen: string[] = [];
  for (let at = 0; writer.tokens < MODEL.shape.context; at++) {
    const other = seed % 2 === 0 && random.chance(0.3);
    chosen.push(
      await writer.choose(other ? [random.pick(SYMBOLS), random.pick(SYMBOLS)] : SYMBOLS.slice(at % 5, at % 5 + 2)),
    );
    if (at % 4 === 3) writer.read([SYMBOLS[7]]);
  }
  writer.close();
  return { chosen, confidence: writer.confidence };
}

Deno.test("guessed and remembered tokens save passes, and change no choice and no confidence", async () => {
  await using folder = await modelFolder(MODEL);
  const network = await loadNetwork(folder.path, { threads: 1 });
  const seeds = Array.from({ length: 40 }, (_, seed) => seed);
  const shared = counting(network);
  const written = [];
  for (const seed of seeds.slice(0, 30)) written.push(await write(shared.decoder, seed));
  written.push(...await Promise.all(seeds.slice(30).map((seed) => write(shared.decoder, seed))));

  let plainPasses = 0;
  for (const seed of seeds) {
    const fresh = counting(network);
    const { chosen, confidence } = await write(fresh.decoder, seed);
    assert.deepEqual(written[seed].chosen, chosen);
    assert.ok(Math.abs(written[seed].confidence / confidence - 1) < 1e-3);
    plainPasses += fresh.count.passes;
  }
  assert.ok(shared.count.passes < 0.7 * plainPasses, `${shared.count.passes} of ${plainPasses}`);

  const before = shared.count.passes;
  await write(shared.decoder, 39);
  assert.equal(shared.count.passes, before);
  await network.close();
});
