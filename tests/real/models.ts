// Runs the command line against real servers, which it starts on loopback. See "What has been tried" in docs/models.md.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { RunJson } from "../../runtime/mod.ts";
import { workspace } from "../workspace.ts";

const [weights] = Deno.args;
if (!weights) throw new Error("Give the folder of SmolLM2-135M-Instruct after --");
const CONTEXT = 768;
const ROLE = "---\ndescription: Calculates\ntools: calc\nsteps: 1\n---\nYou call tools.";
const TOO_LONG = `Repeat this: ${"word ".repeat(2 * CONTEXT)}`;

/** The model's own chat template has no tools. These add them, with examples for it to copy. */
function chatTemplate(kind: string) {
  const read = (name: string) => Deno.readTextFileSync(join(import.meta.dirname!, name));
  return read(`tool_template.${kind}`).replace("EXAMPLES", read("examples.txt"));
}

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

async function serve(command: string, args: string[], url: string, env = {}) {
  const child = new Deno.Command(command, { args, env, stdout: "null", stderr: "null" }).spawn();
  for (let tries = 0; tries < 300; tries++) {
    if (await fetch(url).then(async (response) => (await response.bytes(), response.ok), () => false)) return child;
    await setTimeout(100);
  }
  child.kill();
  throw new Error(`${command} did not start`);
}

Deno.test("real servers", async (t) => {
  using space = workspace({ "config/roles/trial.md": ROLE });
  const run = async (model: string, url: string, task: string): Promise<RunJson> => {
    const flags = ["--role", "trial", "--model", model, "--base-url", url, "--seconds", "60", "--json"];
    const { out, err } = await space.bough("run", task, ...flags);
    assert.equal(err, "");
    return JSON.parse(out);
  };
  const tryOut = async (model: string, url: string) => {
    await t.step(`${model} makes a native call, and takes its result`, async () => {
      const { calls, tokens, status, answer } = await run(model, url, 'Work out "37 * 24"');
      assert.deepEqual([calls[0]?.tool, calls[0]?.result], ["calc", "888"]);
      assert.ok(tokens > 100 && tokens < CONTEXT);
      assert.deepEqual([status, answer], ["done", "It is 888."]);
    });
    await t.step(`${model} refuses a prompt that is too long`, async () => {
      const { error, answer } = await run(model, url, TOO_LONG);
      assert.equal(error?.error_type, "ContextOverflowError", answer);
    });
  };

  const host = `127.0.0.1:${freePort()}`;
  const env = { OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1", HOME: space.root, OLLAMA_MODELS: join(space.root, "models") };
  const template = chatTemplate("ollama");
  const settings = ["temperature 0", "repeat_penalty 1", "num_thread 1", "num_predict 48"].map((setting) =>
    `PARAMETER ${setting}\n`
  );
  space.write("Modelfile", `FROM ${Deno.realPathSync(weights)}\nTEMPLATE """${template}"""\n${settings.join("")}`);
  const ollama = async (...args: string[]) => {
    const { success, stdout, stderr } = await new Deno.Command("ollama", { args, env, cwd: space.root }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout);
  };
  Deno.env.set("OLLAMA_CONTEXT_LENGTH", String(CONTEXT));
  let gguf: string;
  {
    await using _server = await serve("ollama", ["serve"], `http://${host}`, env);
    await ollama("create", "smol");
    gguf = /^FROM (.*)/m.exec(await ollama("show", "smol", "--modelfile"))![1];
    await tryOut("ollama:smol", `http://${host}`);
    await t.step("Ollama names a model that it lacks", async () => {
      assert.match((await run("ollama:absent", `http://${host}`, "Hello")).answer, /ollama pull absent/);
    });
  }

  const port = freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = `--host 127.0.0.1 --port ${port} -c ${CONTEXT} -n 48 -t 1 -np 1 --temp 0 --jinja`.split(" ");
  space.write("template.jinja", chatTemplate("jinja"));
  const files = ["-m", gguf, "--chat-template-file", join(space.root, "template.jinja")];
  await using _server = await serve("llama-server", [...flags, ...files], `${url}/health`);
  // llama.cpp also speaks these two providers' formats, and takes any key.
  for (const variable of ["OPENAI_API_KEY", "ANTHROPIC_API_KEY"]) Deno.env.set(variable, "not-a-real-key");
  for (const provider of ["compatible", "openai", "anthropic"]) await tryOut(`${provider}:smol`, url);
});
