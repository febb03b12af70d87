import type { LanguageModelV4StreamPart } from "@ai-sdk/provider";
import { FaultError } from "../../../faults.ts";
import type { Reply, ReplyPart } from "../protocol.ts";
import type { Parts } from "./apis.ts";

type Finish = Extract<LanguageModelV4StreamPart, { type: "finish" }>;
type Writing = Omit<Extract<ReplyPart, { type: "reasoning" }>, "type"> & { type: "text" | "reasoning" };

const LONGEST_REPLY = 8_000_000;

/** Puts a stream together. Throws unless the model ended its reply itself, and said something. */
export async function gather(stream: Parts, onPart: (text?: string) => void): Promise<Reply> {
  const parts: ReplyPart[] = [];
  const writings = new Map<string, Writing>();
  let length = 0;
  let finish: Finish | undefined;
  for await (const part of stream) {
    onPart(part.type === "text-delta" ? part.delta : undefined);
    if ("delta" in part && (length += part.delta.length) > LONGEST_REPLY) {
      throw new FaultError("LimitExceededError", `The reply is longer than ${LONGEST_REPLY} characters`);
    }
    const type = (["text", "reasoning"] as const).find((type) => part.type.startsWith(`${type}-`));
    if (type && "id" in part) {
      const key = `${type} ${part.id}`;
      let writing = writings.get(key);
      if (!writing) {
        writings.set(key, writing = { type, text: "" });
        parts.push(writing);
      }
      if ("delta" in part) writing.text += part.delta;
      // Providers want their signatures on reasoning back, unchanged.
      if ("providerMetadata" in part) writing.providerOptions = part.providerMetadata ?? writing.providerOptions;
    } else if (part.type === "tool-call") {
      const { type, toolCallId, toolName, input, providerMetadata: providerOptions } = part;
      parts.push({ type, toolCallId, toolName, input, providerOptions });
    } else if (part.type === "error") throw part.error;
    else if (part.type === "finish") finish = part;
  }
  return checked(parts.filter((part) => part.type !== "text" || part.text.trim() !== ""), finish);
}

function checked(parts: readonly ReplyPart[], finish: Finish | undefined): Reply {
  const { unified, raw } = finish?.finishReason ?? {};
  if (unified === "content-filter") {
    const words = parts.map((part) => part.type === "text" ? part.text : "").join("");
    throw new FaultError("ProviderRejectedError", `The model refused to answer${words && `: ${words}`}`);
  }
  if (raw === "model_context_window_exceeded") {
    throw new FaultError("ContextOverflowError", "The reply filled the rest of the model's context");
  }
  if (unified === "length") throw new FaultError("IncompleteReplyError", "The reply was cut off at a token limit");
  // Servers have words of their own for a normal end, such as "eos".
  const ended = unified === "stop" || unified === "tool-calls" || (unified === "other" && raw !== undefined);
  if (!finish || !ended) throw new FaultError("IncompleteReplyError", "The reply broke off before its end");
  if (parts.every(({ type }) => type === "reasoning")) {
    throw new FaultError("IncompleteReplyError", "The reply was empty");
  }
  const { inputTokens, outputTokens } = finish.usage;
  return { parts, tokens: (inputTokens.total ?? 0) + (outputTokens.total ?? 0) || undefined };
}
