import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { readModel } from "../../../runtime/network/folder.ts";
import { fetchModel } from "../../../runtime/network/hub.ts";
import { modelFolder, tinyModel } from "./tiny_model.ts";

/** Stands in for the hub, and serves a folder as the model acme/tiny. */
function hub(
  folder: string,
  { damage = (bytes: Uint8Array<ArrayBuffer>) => bytes, mirror = false } = {},
): typeof fetch {
  return async (input, init) => {
    if (!String(input).includes("/acme/tiny/")) return new Response("", { status: 401 });
    const file = basename(String(input));
    const bytes = await Deno.readFile(`${folder}/${file}`);
    const tag = { ETag: `"${createHash("sha256").update(bytes).digest("hex")}"` };
    if (new Headers(init?.headers).get("Range") === "bytes=0-0") {
      const headers = { "Content-Range": `bytes 0-0/${bytes.length}`, ...(mirror ? {} : tag) };
      return new Response(bytes.subarray(0, 1), { status: 206, headers });
    }
    return new Response(file === "model.safetensors" ? damage(bytes) : bytes, { headers: tag });
  };
}

Deno.test("a model is downloaded once, with progress", async () => {
  await using source = await modelFolder(tinyModel());
  await using cache = await modelFolder();
  const whole: string[] = [];
  const folder = await fetchModel("acme/tiny", {
    cache: cache.path,
    fetch: hub(source.path),
    onProgress: ({ file, bytes, total }) => bytes === total && whole.push(file),
  });
  assert.equal(whole.length, 4);
  assert.deepEqual((await readModel(folder)).weights, (await readModel(source.path)).weights);
  assert.equal(await fetchModel("acme/tiny", { cache: cache.path, fetch: () => assert.fail("offline") }), folder);
  assert.equal(await fetchModel(source.path), source.path);
});

Deno.test("a damaged download is refused and not kept", async () => {
  await using source = await modelFolder(tinyModel());
  await using cache = await modelFolder();
  const fetched = (options: Parameters<typeof hub>[1]) =>
    fetchModel("acme/tiny", { cache: cache.path, fetch: hub(source.path, options) });
  await assert.rejects(fetched({ damage: (bytes) => bytes.subarray(9) }), /damaged: \d+ of \d+ bytes/);
  await assert.rejects(fetched({ damage: (bytes) => bytes.reverse(), mirror: true }), /damaged: its checksum/);
  assert.ok(!Array.from(Deno.readDirSync(`${cache.path}/acme/tiny`)).some(({ name }) => name.startsWith("model")));
  await readModel(await fetched({ mirror: true }));
});

Deno.test("an unknown model and a malformed name are refused", async () => {
  await using cache = await modelFolder();
  const options = { cache: cache.path, fetch: hub(cache.path) };
  await assert.rejects(fetchModel("acme/none", options), { name: "ModelFileError", message: /no such model/ });
  await assert.rejects(fetchModel("../none", options), /neither a folder nor/);
});
