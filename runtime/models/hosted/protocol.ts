import type { LanguageModelV4FunctionTool, LanguageModelV4Message } from "@ai-sdk/provider";

export type Message = LanguageModelV4Message;
export type OfferedTool = LanguageModelV4FunctionTool;

export interface ChatRequest {
  readonly prompt: Message[];
  readonly tools: OfferedTool[];
}

/** As the next request repeats it, except that a call's `input` is still the text that the model wrote. */
export type ReplyPart = Extract<
  Extract<Message, { role: "assistant" }>["content"][number],
  { type: "text" | "reasoning" | "tool-call" }
>;

export interface Reply {
  readonly parts: readonly ReplyPart[];
  /** Of the prompt and the reply together, if the provider counted them. */
  readonly tokens?: number;
}
