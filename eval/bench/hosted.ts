import { setTimeout } from "node:timers/promises";
import { type Bough, openBough } from "../../runtime/bough.ts";
import { atMost } from "./result.ts";
import { type Measurements, median, type Rig } from "./rig.ts";

interface Chat {
  readonly messages: readonly { readonly role: string; readonly content: string }[];
}

const ANSWER_MS = 200;
const FAN_OUT_ROUNDS = 3;
const STEPS = 10;
const STEP_ROUNDS = 21;

/** Measures the hosted path against a server on loopback, in this process. It needs network permission. */
export async function* hosted(rig: Rig): Measurements {
  let delay = 0;
  let body = "";
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen(): void {} }, async (request) => {
    const chat: Chat = JSON.parse(body = await request.text());
    if (delay > 0) await setTimeout(delay);
    return new Response(replyTo(chat), { headers: { "content-type": "text/event-stream" } });
  });
  const baseUrl = `http://127.0.0.1:${server.addr.port}/v1`;
  await using bough = await openBough({ ...rig.apart, model: "compatible:bench", baseUrl });
  const throughBough = await medianMs(rig, STEP_ROUNDS, () => carryOut(bough, "count", "math")) / (STEPS + 1);
  const bare = await medianMs(rig, STEP_ROUNDS * STEPS, async () => {
    await (await fetch(`${baseUrl}/chat/completions`, { method: "POST", body })).text();
  });
  delay = ANSWER_MS;
  const one = await medianMs(rig, FAN_OUT_ROUNDS, () => carryOut(bough, "ask 1", "agent"));
  const eight = await medianMs(rig, FAN_OUT_ROUNDS, () => carryOut(bough, "ask 8", "agent"));
  yield { name: "Eight hosted subagents against one", value: eight / one, unit: "×", target: atMost(1.3) };
  yield { name: "Added to a hosted request", value: throughBough - bare, unit: "ms", target: atMost(5) };
}

async function carryOut(bough: Bough, task: string, role: string): Promise<void> {
  // A session of its own, so that no task carries the ones before it.
  const run = await bough.sessionIn(".").start(task, { role }).result;
  const fault = run.error ?? run.calls.find(({ error }) => error)?.error;
  if (fault) throw new Error(`The benchmark's task failed: ${fault.message}`);
}

async function medianMs(rig: Rig, rounds: number, work: () => Promise<void>): Promise<number> {
  return 1000 * median(await rig.rounds(rounds, () => rig.seconds(work)));
}

/** "count" makes a call in each step, "ask N" makes N asks in one, and any other task is answered at once. */
function replyTo({ messages }: Chat): string {
  const [verb, count] = messages[1].content.split(" ");
  const step = messages.filter(({ role }) => role === "assistant").length;
  const calls = [];
  if (verb === "count" && step < STEPS) calls.push(["calc", { expression: `1${" + 1".repeat(step)}` }] as const);
  if (verb === "ask" && step === 0) {
    for (let part = 1; part <= Number(count); part++) calls.push(["ask", { role: "math", task: "answer" }] as const);
  }
  const delta = calls.length === 0 ? { content: "Done." } : {
    tool_calls: calls.map(([name, args], index) => (
      { index, id: `call_${step}_${index}`, type: "function", function: { name, arguments: JSON.stringify(args) } }
    )),
  };
  const choices = [{ index: 0, delta, finish_reason: calls.length === 0 ? "stop" : "tool_calls" }];
  return `data: ${
    JSON.stringify({ choices, usage: { prompt_tokens: 500, completion_tokens: 20 } })
  }\n\ndata: [DONE]\n\n`;
}
