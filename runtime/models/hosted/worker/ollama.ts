import { APICallError, type LanguageModelV4StreamPart } from "@ai-sdk/provider";
import * as v from "valibot";
import { FaultError } from "../../../faults.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Message } from "../protocol.ts";
import type { Api, Parts } from "./apis.ts";

interface OllamaMessage {
  readonly role: string;
  readonly content: string;
  readonly [field: string]: unknown;
}

const Chunk = v.object({
  error: v.optional(v.string()),
  message: v.optional(
    v.object({
      content: v.nullish(v.string()),
      thinking: v.nullish(v.string()),
      tool_calls: v.nullish(v.array(v.object({
        id: v.optional(v.string()),
        function: v.object({ name: v.string(), arguments: v.optional(v.unknown()) }),
      }))),
    }),
    {},
  ),
  done: v.optional(v.boolean()),
  done_reason: v.optional(v.string()),
  prompt_eval_count: v.optional(v.number()),
  eval_count: v.optional(v.number()),
});
type Chunk = v.InferOutput<typeof Chunk>;

/** A prompt that was cut to fit still fills half of a context, and the smallest default has been 2,048. */
const SHORTEST_CUT_PROMPT = 1000;

/** Ollama's own API. Its OpenAI-style one can neither set the context's length nor refuse a prompt that is too long. */
export const chat: Api = async (endpoint, { prompt, tools, abortSignal }) => {
  const url = `${endpoint.url}/api/chat`;
  const messages = prompt.flatMap(toOllama);
  const response = await fetch(url, {
    method: "POST",
    signal: abortSignal,
    headers: { "content-type": "application/json", ...endpoint.key && { authorization: `Bearer ${endpoint.key}` } },
    body: JSON.stringify({
      model: endpoint.model,
      messages,
      tools: tools.map(({ name, description, inputSchema }) => (
        { type: "function", function: { name, description, parameters: inputSchema } }
      )),
      stream: true,
      truncate: false,
      shift: false,
      options: { num_ctx: endpoint.contextLength },
    }),
  });
  if (response.ok && response.body) return partsOf(response.body, endpoint, messages);
  const responseBody = await response.text();
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Chunk), responseBody);
  throw new APICallError({
    message: parsed.success && parsed.output.error || responseBody,
    url,
    requestBodyValues: undefined,
    statusCode: response.status,
    responseHeaders: Object.fromEntries(response.headers),
    responseBody,
  });
};

function toOllama(message: Message): OllamaMessage[] {
  if (message.role === "system") return [message];
  if (message.role === "tool") {
    return message.content.flatMap((part) =>
      part.type === "tool-result" && "value" in part.output
        ? { role: "tool", content: String(part.output.value), tool_name: part.toolName, tool_call_id: part.toolCallId }
        : []
    );
  }
  const textOf = (type: "text" | "reasoning"): string =>
    message.content.map((part) => part.type === type ? part.text : "").join("");
  const calls = message.content.flatMap((part) =>
    part.type === "tool-call" ? { id: part.toolCallId, function: { name: part.toolName, arguments: part.input } } : []
  );
  return [{
    role: message.role,
    content: textOf("text"),
    thinking: textOf("reasoning") || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  }];
}

async function* partsOf(body: ReadableStream<BufferSource>, endpoint: Endpoint, sent: OllamaMessage[]): Parts {
  for await (const line of linesOf(body)) {
    const chunk = v.parse(v.pipe(v.string(), v.parseJson(), Chunk), line);
    const { content, thinking, tool_calls: calls } = chunk.message;
    if (chunk.error) yield { type: "error", error: { message: chunk.error, statusCode: 500 } };
    if (thinking) yield { type: "reasoning-delta", id: "0", delta: thinking };
    if (content) yield { type: "text-delta", id: "0", delta: content };
    for (const { id = crypto.randomUUID(), function: { name, arguments: args } } of calls ?? []) {
      yield { type: "tool-call", toolCallId: id, toolName: name, input: JSON.stringify(args ?? {}) };
    }
    if (chunk.done) {
      refuseIfCut(chunk, endpoint, sent);
      yield finishOf(chunk);
    }
  }
}

async function* linesOf(body: ReadableStream<BufferSource>): AsyncIterable<string> {
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop()!;
    yield* lines.filter((line) => line.trim());
  }
  if (rest.trim()) yield rest;
}

/** An older server ignores `truncate`. Its count gives it away: each word that was sent is at least one token. */
function refuseIfCut({ prompt_eval_count: read = 0 }: Chunk, { contextLength }: Endpoint, sent: OllamaMessage[]): void {
  if (read < SHORTEST_CUT_PROMPT) return;
  const words = sent.reduce((sum, { content }) => sum + (content.match(/[\p{L}\p{M}\p{N}_]+/gu)?.length ?? 0), 0);
  if (read < words * 0.9 || read === contextLength) {
    throw new FaultError("ContextOverflowError", `Ollama cut the prompt short, and read only ${read} tokens of it`);
  }
}

function finishOf({ done_reason: raw, prompt_eval_count, eval_count }: Chunk): LanguageModelV4StreamPart {
  return {
    type: "finish",
    finishReason: { unified: raw === "length" ? "length" : "stop", raw },
    usage: {
      inputTokens: { total: prompt_eval_count, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
      outputTokens: { total: eval_count, text: undefined, reasoning: undefined },
    },
  };
}
