import type { Endpoint } from "../../../../runtime/models/hosted/endpoint.ts";

export type Api = Endpoint["api"];

/** What a model says. A call's arguments are sent as they are if they are a text. */
export interface Said {
  text?: string;
  calls?: [name: string, args: unknown][];
  end?: "length" | "refusal";
  promptTokens?: number;
}

// deno-lint-ignore no-explicit-any
export type Body = any;

let ids = 0;
const json = (args: unknown) => typeof args === "string" ? args : JSON.stringify(args);
const halves = (text = "") => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const data = (event: object) => `data: ${JSON.stringify(event)}\n\n`;
const named = (event: { type: string }) => `event: ${event.type}\n${data(event)}`;

function chatCompletion({ text, calls = [], end, promptTokens = 100 }: Said) {
  const chunk = (delta: object, finish_reason?: string) => data({ choices: [{ index: 0, delta, finish_reason }] });
  return [
    ...halves(text).map((part) => chunk(end === "refusal" ? { refusal: part } : { content: part })),
    ...calls.flatMap(([name, args], index) => [
      chunk({ tool_calls: [{ index, id: `call_${++ids}`, type: "function", function: { name, arguments: "" } }] }),
      ...halves(json(args)).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
    chunk({}, end === "length" ? "length" : calls.length > 0 ? "tool_calls" : "stop"),
    data({ choices: [], usage: { prompt_tokens: promptTokens, completion_tokens: 7 } }),
    "data: [DONE]\n\n",
  ];
}

function anthropic({ text, calls = [], end, promptTokens = 100 }: Said) {
  const block = (index: number, content_block: object, deltas: object[]) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const usage = { input_tokens: promptTokens - 60, cache_read_input_tokens: 60, output_tokens: 1 };
  const stop_reason = end === "length" ? "max_tokens" : end ?? (calls.length > 0 ? "tool_use" : "end_turn");
  return [
    { type: "message_start", message: { id: `msg_${++ids}`, role: "assistant", content: [], usage } },
    { type: "ping" },
    ...text ? block(0, { type: "text", text: "" }, halves(text).map((text) => ({ type: "text_delta", text }))) : [],
    ...calls.flatMap(([name, args], index) =>
      block(
        index + 1,
        { type: "tool_use", id: `toolu_${++ids}`, name, input: {} },
        halves(json(args)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      )
    ),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 7 } },
    { type: "message_stop" },
  ].map(named);
}

function responses({ text, calls = [], end, promptTokens = 100 }: Said) {
  const item = (output_index: number, item: object, deltas: object[]) => [
    { type: "response.output_item.added", output_index, item },
    ...deltas.map((delta) => ({ type: "", output_index, content_index: 0, ...delta })),
    { type: "response.output_item.done", output_index, item: { ...item, status: "completed" } },
  ];
  const id = `msg_${++ids}`;
  const type = end === "refusal" ? "response.refusal.delta" : "response.output_text.delta";
  return [
    { type: "response.created", response: { id: `resp_${ids}`, created_at: 0, model: "m" } },
    ...text ? item(0, { type: "message", id }, halves(text).map((delta) => ({ type, item_id: id, delta }))) : [],
    ...calls.flatMap(([name, args], index) =>
      item(index + 1, { type: "function_call", id: `fc_${++ids}`, call_id: `c${ids}`, name, arguments: json(args) }, [])
    ),
    {
      type: end === "length" ? "response.incomplete" : "response.completed",
      response: {
        incomplete_details: end === "length" ? { reason: "max_output_tokens" } : null,
        usage: { input_tokens: promptTokens, output_tokens: 7 },
      },
    },
  ].map(named);
}

function ollama({ text, calls = [], end, promptTokens = 100 }: Said) {
  const tool_calls = calls.map(([name, args]) => ({ function: { name, arguments: args } }));
  return [
    ...halves(text).map((content) => ({ message: { role: "assistant", content }, done: false })),
    ...calls.length > 0 ? [{ message: { role: "assistant", content: "", tool_calls }, done: false }] : [],
    { done: true, done_reason: end ?? "stop", prompt_eval_count: promptTokens, eval_count: 7 },
  ].map((line) => `${JSON.stringify(line)}\n`);
}

const toolMessages = (body: Body): string[] =>
  body.messages.filter(({ role }: Body) => role === "tool").map(({ content }: Body) => content);
const chat = { path: "/v1/chat/completions", events: chatCompletion, results: toolMessages };

/** For each API: where it is served, how it streams a reply, and where a request holds the tools' results. */
export const WIRES: Record<Api, { path: string; events(said: Said): string[]; results(body: Body): string[] }> = {
  compatible: chat,
  openai_chat: chat,
  ollama: { path: "/api/chat", events: ollama, results: toolMessages },
  anthropic: {
    path: "/v1/messages",
    events: anthropic,
    results: (body) =>
      body.messages.flatMap(({ content }: Body) => content).filter(({ type }: Body) => type === "tool_result")
        .map(({ content }: Body) => content),
  },
  responses: {
    path: "/v1/responses",
    events: responses,
    results: (body) =>
      body.input.filter(({ type }: Body) => type === "function_call_output").map(({ output }: Body) => output),
  },
};

export interface Seen {
  body: Body;
  headers: Headers;
  /** The tools' results so far, parsed. */
  results: Body[];
}
export type Turn = Said | Response | ((seen: Seen) => Said | Response);

/** A server on loopback that gives the turns of `script` in order, and then the last one again. */
export function mockProvider(api: Api, port = 0) {
  const seen: Seen[] = [];
  let turns: Turn[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
    const { path, events, results } = WIRES[api];
    if (new URL(request.url).pathname !== path) return new Response(null, { status: 404 });
    const body = await request.json();
    seen.push({ body, headers: new Headers(request.headers), results: results(body).map((text) => JSON.parse(text)) });
    const turn = turns[Math.min(seen.length, turns.length) - 1];
    const said = typeof turn === "function" ? turn(seen.at(-1)!) : turn;
    if (!(said instanceof Response)) return new Response(events(said).join(""));
    return said === turn ? said.clone() : said;
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    port: server.addr.port,
    seen,
    script(...script: Turn[]) {
      turns = script;
      seen.length = 0;
    },
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

export function failure(api: Api, status: number, message: string, headers: Record<string, string> = {}) {
  const error = { type: "api_error", message };
  return Response.json(api === "ollama" ? { error: message } : { type: "error", error }, { status, headers });
}
