import assert from "node:assert/strict";
import { showValue } from "../../../../runtime/report/mod.ts";
import { KEY, stage } from "./stage.ts";
import { type Api, failure, WIRES } from "./wire.ts";

const OVERFLOWS: Record<Api, string> = {
  openai_chat: "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
  responses: "Your input exceeds the context window of this model.",
  anthropic: "prompt is too long: 208000 tokens > 200000 maximum",
  compatible: "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it",
  ollama: "the input length exceeds the context length",
};
const AT_ONCE = { "retry-after": "0" };

/** The start of a reply, and then nothing until the client hangs up. */
function stalled(api: Api) {
  const [sent, closed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const start = WIRES[api].events({ text: "Half of it" }).slice(0, api === "ollama" ? 1 : -3).join("");
  const turn = () => {
    sent.resolve();
    return new Response(
      new ReadableStream({
        start: (controller) => controller.enqueue(new TextEncoder().encode(start)),
        cancel: () => closed.resolve(),
      }),
    );
  };
  return { turn, start, sent: sent.promise, closed: closed.promise };
}

for (const api of Object.keys(WIRES) as Api[]) {
  Deno.test(`the ${api} API`, async (t) => {
    await using provider = await stage(api);
    const { script, run, seen } = provider;
    const faultOf = async (...turns: Parameters<typeof script>) => {
      script(...turns);
      const { status, error } = await run("do it");
      assert.equal(status, "failed");
      return error!;
    };

    await t.step("makes parallel calls, passes references, streams its text and counts tokens", async () => {
      script(
        { text: "Reading both.", calls: [["read", { path: "a.txt" }], ["read", { path: "b.txt" }]] },
        ({ results: [a, b] }) => ({
          calls: [["calc", { expression: "sum(a) + sum(b)", inputs: { a: { ref: a.ref }, b: { ref: b.ref } } }]],
        }),
        ({ results }) => ({
          calls: [["finish", { text: `It is ${results[2].value}.`, value: { ref: results[2].ref } }]],
          promptTokens: 321,
        }),
      );
      const task = provider.session({ "a.txt": "1 2", "b.txt": "30" }).session.start("add a.txt and b.txt");
      const texts = (await Array.fromAsync(task.events)).flatMap((event) => event.type === "text" ? event.text : []);
      const { answer, result, tokens, calls, warnings } = await task.result;
      assert.deepEqual([answer, showValue(result!.value, 9), tokens, warnings], ["It is 33.", "33", 328, []]);
      assert.deepEqual(calls.map(({ step }) => step), [1, 1, 2]);
      assert.deepEqual(texts, ["Readin", "g both."]);
      assert.ok((seen[0].headers.get("x-api-key") ?? seen[0].headers.get("authorization"))!.endsWith(KEY));
    });

    await t.step("tells the model of malformed arguments and an unknown tool", async () => {
      script({ calls: [["calc", '{"expression": '], ["fly", {}]] }, { calls: [["give_up", { reason: "No wings" }]] });
      const { error } = await run("do it");
      assert.deepEqual(seen[1].results.map((fault) => fault.error_type), ["InvalidArgumentsError", "UnknownToolError"]);
      assert.deepEqual(error, { error_type: "DeclinedError", message: "No wings" });
    });

    await t.step("retries 429 and 5xx, four times at most", async () => {
      script(failure(api, 429, "Slow down", AT_ONCE), failure(api, 529, "Overloaded", AT_ONCE), { text: "Hello" });
      assert.equal((await run("greet")).answer, "Hello");
      const { error_type, message } = await faultOf(failure(api, 503, "Busy", AT_ONCE));
      assert.deepEqual([error_type, seen.length], ["ProviderUnavailableError", 4]);
      assert.match(message, /503: Busy/);
    });

    await t.step("retries neither 400 nor 401, and never repeats the key", async () => {
      for (const status of [400, 401]) {
        const { error_type, message } = await faultOf(failure(api, status, `Something is wrong with ${KEY}`));
        assert.deepEqual([error_type, seen.length], ["ProviderRejectedError", 1]);
        assert.match(message, status === 400 ? /wrong with \[key\]/ : /Check THE_KEY/);
        assert.ok(!message.includes(KEY));
      }
    });

    await t.step("makes faults of a cut-off, broken, empty or refused reply, and of an overflow", async () => {
      const cutOff = await faultOf({ calls: [["write", { path: "a.txt", content: "hal" }]], end: "length" });
      assert.equal(cutOff.error_type, "IncompleteReplyError");
      assert.equal((await faultOf(new Response(stalled(api).start))).error_type, "IncompleteReplyError");
      assert.equal((await faultOf({ text: " \n" })).error_type, "IncompleteReplyError");
      assert.equal((await faultOf(failure(api, 400, OVERFLOWS[api]))).error_type, "ContextOverflowError");
      if (api === "ollama") return;
      assert.match((await faultOf({ text: "I will not.", end: "refusal" })).message, /refused to answer: I will not/);
    });

    await t.step("closes the connection when the task is cancelled", async () => {
      const { turn, sent, closed } = stalled(api);
      script(turn);
      const task = provider.session().session.start("wait");
      await sent;
      task.cancel();
      assert.equal((await task.result).status, "cancelled");
      await closed;
    });
  });
}

Deno.test("a stalled stream is a TimeoutError, and its connection is closed", async () => {
  await using provider = await stage("ollama", 0.5);
  const { turn, closed } = stalled("ollama");
  provider.script(turn);
  assert.equal((await provider.run("wait")).error?.error_type, "TimeoutError");
  await closed;
});

Deno.test("Retry-After is waited for, unless it is too long or the credit is spent", async () => {
  await using provider = await stage("openai_chat");
  const times: number[] = [];
  const noted = <Turn>(turn: Turn) => () => (times.push(performance.now()), turn);
  provider.script(noted(failure("openai_chat", 429, "Wait", { "retry-after": "0.7" })), noted({ text: "Hello" }));
  await provider.run("greet");
  assert.ok(times[1] - times[0] > 650);

  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  provider.script(failure("openai_chat", 429, "Wait", { "retry-after": inAnHour }));
  assert.match((await provider.run("greet")).error!.message, /a wait of 3\d{3} seconds/);
  provider.script(Response.json({ error: { message: "No credit", code: "insufficient_quota" } }, { status: 429 }));
  assert.equal((await provider.run("greet")).error?.error_type, "ProviderRejectedError");
  assert.equal(provider.seen.length, 1);
});

Deno.test("an overload inside Anthropic's stream is retried, and the call before it is not run", async () => {
  await using provider = await stage("anthropic");
  const start = WIRES.anthropic.events({ calls: [["calc", { expression: "1 + 1" }]] }).slice(0, -2).join("");
  const error = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  provider.script(new Response(`${start}event: error\ndata: ${JSON.stringify(error)}\n\n`), { text: "Hello" });
  const { answer, calls } = await provider.run("greet");
  assert.deepEqual([answer, calls.length], ["Hello", 0]);
});

Deno.test("a prompt that Ollama cuts short is a ContextOverflowError, though it answers 200", async () => {
  await using provider = await stage("ollama");
  provider.script({ text: "A guess", promptTokens: 4096 });
  assert.equal((await provider.run("word ".repeat(10_000))).error?.error_type, "ContextOverflowError");
  assert.deepEqual([provider.seen[0].body.truncate, provider.seen[0].body.shift], [false, false]);
  assert.equal((await provider.run("word ".repeat(3000))).status, "done");
});

Deno.test("a redirect takes neither the request nor the key to another server", async () => {
  await using provider = await stage("compatible");
  await using other = await stage("compatible");
  other.script({ text: "Hello" });
  provider.script(() => Response.redirect(`${other.url}/v1/chat/completions`, 307));
  assert.equal((await provider.run("greet")).error?.error_type, "ProviderRejectedError");
  assert.equal(other.seen.length, 0);
});
