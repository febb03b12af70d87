import type { LanguageModelV4StreamPart } from "@ai-sdk/provider";
import type { Endpoint } from "../endpoint.ts";
import type { ChatRequest, Message } from "../protocol.ts";

export type Parts = AsyncIterable<LanguageModelV4StreamPart>;
export type Api = (endpoint: Endpoint, request: ChatRequest & { readonly abortSignal: AbortSignal }) => Promise<Parts>;

/** Sends one request in each wire format. A provider's package is loaded by its first request. */
export const APIS: Readonly<Record<Endpoint["api"], Api>> = {
  ollama: async (endpoint, request) => await (await import("./ollama.ts")).chat(endpoint, request),
  async responses({ url, key, model }, request): Promise<Parts> {
    const { createOpenAI } = await import("@ai-sdk/openai");
    const provider = createOpenAI({ baseURL: url, apiKey: key });
    // Each request carries its whole context, so OpenAI need not keep a copy of the user's files.
    const providerOptions = { openai: { store: false } };
    return (await provider.responses(model).doStream({ ...request, providerOptions })).stream;
  },
  async openai_chat({ url, key, model }, request): Promise<Parts> {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return (await createOpenAI({ baseURL: url, apiKey: key }).chat(model).doStream(request)).stream;
  },
  async anthropic({ url, key, model }, request): Promise<Parts> {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const provider = createAnthropic({ baseURL: url, apiKey: key });
    return (await provider(model).doStream({ ...request, prompt: withCachePoints(request.prompt) })).stream;
  },
  async compatible({ url, key, model }, request): Promise<Parts> {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const provider = createOpenAICompatible({ name: "compatible", baseURL: url, apiKey: key, includeUsage: true });
    return (await provider.chatModel(model).doStream(request)).stream;
  },
};

/** Anthropic caches only where it is told to: after the role's instructions, and after the context so far. */
function withCachePoints(prompt: readonly Message[]): Message[] {
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  return prompt.map((message, index) =>
    index === 0 || index === prompt.length - 1 ? { ...message, providerOptions } : message
  );
}
