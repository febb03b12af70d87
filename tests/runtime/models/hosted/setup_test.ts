import assert from "node:assert/strict";
import { join } from "node:path";
import { endpointOf } from "../../../../runtime/models/hosted/endpoint.ts";
import { loadHostedModel } from "../../../../runtime/models/hosted/mod.ts";
import { call, defineRole, giveUp, scriptedModel } from "../../../../runtime/mod.ts";
import { workspace } from "../../../workspace.ts";
import { handBack } from "../../loop/rig.ts";
import { failure, mockProvider } from "./wire.ts";

const KEYS = { OPENAI_API_KEY: "sk-openai", ANTHROPIC_API_KEY: "sk-anthropic", OLLAMA_API_KEY: "sk-ollama" };

Deno.test("a key goes to its own provider alone, and never moves Ollama's work to the cloud", async () => {
  // This only works out the addresses: nothing is sent.
  const of = async (spec: string, baseUrl?: string, env = {}) => {
    const { api, url, key } = await endpointOf(spec, { baseUrl, env: { ...KEYS, ...env } });
    return `${api} ${url} ${key}`;
  };
  assert.equal(await of("ollama:qwen3:8b"), "ollama http://127.0.0.1:11434 undefined");
  assert.equal(await of("ollama:m", undefined, { OLLAMA_HOST: "0.0.0.0:99" }), "ollama http://127.0.0.1:99 undefined");
  assert.equal(await of("ollama:m", "https://ollama.com/api/"), "ollama https://ollama.com sk-ollama");
  assert.equal(await of("openai:m"), "responses https://api.openai.com/v1 sk-openai");
  assert.equal(await of("openai:m", "http://localhost:9"), "openai_chat http://localhost:9/v1 sk-openai");
  assert.equal(await of("anthropic:m", "http://localhost:9/a"), "anthropic http://localhost:9/a/v1 sk-anthropic");
  assert.equal(await of("compatible:m", "http://localhost:9/v1"), "compatible http://localhost:9/v1 undefined");
});

Deno.test("a missing key is asked for or named, and wrong settings are refused without being quoted", async () => {
  const baseUrl = "http://localhost:9";
  await assert.rejects(endpointOf("openai:m", { baseUrl, env: {} }), { name: "UsageError", message: /OPENAI_API_KEY/ });
  const askKey = (variable: string) => Promise.resolve(` typed-${variable} `);
  assert.equal((await endpointOf("anthropic:m", { baseUrl, askKey, env: {} })).key, "typed-ANTHROPIC_API_KEY");
  await assert.rejects(endpointOf("compatible:m", { env: {} }), /--base-url/);
  await assert.rejects(endpointOf("openai:", { baseUrl, env: KEYS }), /a model's name/);
  const silent = (error: Error) => error.name === "UsageError" && !error.message.includes("secret");
  await assert.rejects(endpointOf("compatible:m", { baseUrl: "http://me:secret@localhost:9", env: {} }), silent);
  await assert.rejects(endpointOf("openai:m", { baseUrl, env: { OPENAI_API_KEY: "secret\nkey" } }), silent);
});

Deno.test("Ollama is started if it is installed, and otherwise the error says what to run", {
  ignore: Deno.build.os === "windows",
}, async () => {
  using space = workspace();
  const reserved = mockProvider("ollama");
  await reserved[Symbol.asyncDispose]();
  const env = { ...KEYS, PATH: space.dir, OLLAMA_HOST: `127.0.0.1:${reserved.port}` };
  await assert.rejects(loadHostedModel("ollama:qwen3", { env }), /not installed.*ollama pull qwen3/);

  // It answers the first request, and ends.
  const serve = `const server = Deno.serve({ hostname: "127.0.0.1", port: ${reserved.port} }, () => {
    setTimeout(Deno.exit, 200);
    return new Response();
  })`;
  const started = join(space.dir, "started");
  const script = `echo "$1 $OLLAMA_HOST $OPENAI_API_KEY" > '${started}'\nexec '${Deno.execPath()}' eval '${serve}'`;
  Deno.writeTextFileSync(join(space.dir, "ollama"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  await (await loadHostedModel("ollama:qwen3", { env })).close();
  assert.equal(Deno.readTextFileSync(started).trim(), `serve ${env.OLLAMA_HOST}`);
});

Deno.test("a hosted role takes over what the first model declines, and asks that model's subagents", async () => {
  await using server = mockProvider("ollama");
  using space = workspace();
  const description = "Takes tasks";
  await using bough = await space.open({
    baseUrl: server.url,
    model: scriptedModel({ first: [giveUp("Too hard")], math: [call("calc", { expression: "37 * 24" }), handBack] }),
    roles: [
      defineRole({ name: "first", description, fallback: "large" }),
      defineRole({ name: "large", description, asks: ["math"], model: "ollama:qwen3" }),
    ],
  });
  await bough.ready();
  assert.ok(bough.unneededGrants().includes("net"));
  server.script(
    { calls: [["ask", { role: "math", task: "37 * 24" }]] },
    ({ results }) => ({ text: `It is ${results[0].value}.` }),
    failure("ollama", 404, "model 'qwen3' not found"),
  );
  const { answer, model, calls } = await bough.start("37 * 24", { role: "first" }).result;
  assert.deepEqual([answer, model, calls[0].runs[0].model], ["It is 888.", "ollama:qwen3", "scripted"]);
  assert.ok(JSON.stringify(server.seen[0].body.tools).includes('"name":"page"'));
  assert.equal(typeof server.seen[0].body.options.num_ctx, "number");
  assert.match((await bough.start("again", { role: "large" }).result).error!.message, /ollama pull qwen3/);
});

Deno.test("on the command line, only the provider's Worker holds the network, and for one host", async () => {
  await using server = mockProvider("compatible");
  using space = workspace();
  space.write("config/config.json", JSON.stringify({ model: "compatible:m", baseUrl: server.url }));
  server.script({ calls: [["write", { path: "a.txt", content: "hello" }]] }, { text: "Saved a.txt." });
  const [run, permissions] = await Promise.all([
    space.bough("run", "save hello"),
    space.bough("permissions", "--json"),
  ]);
  assert.equal(run.code, 0, run.err);
  assert.equal(Deno.readTextFileSync(join(space.dir, "a.txt")), "hello");
  const parts: Record<string, Record<string, string>> = JSON.parse(permissions.out);
  const granted = (part: string) => Object.keys(parts[part]).filter((name) => parts[part][name] === "granted");
  assert.deepEqual(granted("model Worker"), [`net 127.0.0.1:${server.port}`]);
  assert.ok(![...granted("supervisor"), ...granted("sandbox Worker")].includes("net"));
});
