import type { Brief, CallRequest, Context, Move, Outcome } from "../../model.ts";
import type { ChatRequest, Message, Reply, ReplyPart } from "../protocol.ts";
import { offeredTools } from "./offer.ts";
import { openingMessages, outcomeText, textMessage } from "./prompt.ts";
import { callInText, isEnding, readCall, readEnding, refused } from "./reading.ts";

type CallPart = Extract<ReplyPart, { type: "tool-call" }>;

/** For a server that gives no counts. */
const CHARACTERS_PER_TOKEN = 4;

/** One run's messages: each reply becomes a move, and the move's outcomes become the next message. */
export function openConversation(brief: Brief, send: (request: ChatRequest) => Promise<Reply>): Context {
  const tools = offeredTools(brief);
  const prompt = openingMessages(brief);
  const given = [...Object.values(brief.inputs), ...brief.earlier.flatMap(({ result }) => result ?? [])];
  const known = new Set(given.map(({ id }) => id));
  let awaited: CallPart[] = [];
  let tokens = 0;

  function moveOf(calls: readonly CallRequest[], text: string): Move {
    if (calls.length === 0) {
      const call = callInText(text, tools.map(({ name }) => name));
      return call ? { kind: "calls", calls: [call] } : { kind: "finish", text };
    }
    if (calls.length === 1 && isEnding(calls[0])) {
      const ending = readEnding(calls[0], text, known);
      return "kind" in ending ? ending : { kind: "calls", calls: [ending] };
    }
    const tooSoon = (call: CallRequest): CallRequest =>
      refused(call, `Call ${call.tool} alone, once you have seen the other results`);
    return { kind: "calls", calls: calls.map((call) => isEnding(call) ? tooSoon(call) : call) };
  }

  return {
    async next(outcomes: readonly Outcome[]): Promise<Move> {
      if (outcomes.length > 0) prompt.push(outcomesMessage(awaited, outcomes));
      for (const id of outcomes.flatMap(referencesIn)) known.add(id);
      const reply = await send({ prompt, tools });

      awaited = reply.parts.filter((part) => part.type === "tool-call");
      const calls = awaited.map(({ toolName, input }) => readCall(toolName, input));
      // Servers refuse a history that holds malformed arguments, so it gets what was parsed.
      for (const [index, part] of awaited.entries()) part.input = calls[index].args;
      prompt.push({ role: "assistant", content: [...reply.parts] });
      tokens = Math.max(
        tokens,
        reply.tokens ?? Math.ceil(JSON.stringify([prompt, tools]).length / CHARACTERS_PER_TOKEN),
      );
      return moveOf(calls, reply.parts.map((part) => part.type === "text" ? part.text : "").join("").trim());
    },
    get tokens(): number {
      return tokens;
    },
    transcript: () => [`[tools]\n${tools.map(({ name }) => name).join(", ")}`, ...prompt.map(messageText)].join("\n\n"),
    close(): void {},
  };
}

function outcomesMessage(calls: readonly CallPart[], outcomes: readonly Outcome[]): Message {
  // A call that was written as text has no id to answer.
  if (calls.length === 0) return textMessage("user", outcomeText(outcomes[0]));
  return {
    role: "tool",
    content: calls.map(({ toolCallId, toolName }, index) => ({
      type: "tool-result",
      toolCallId,
      toolName,
      output: { type: "text", value: outcomeText(outcomes[index]) },
    })),
  };
}

/** The fault of a fan-out gives a reference to the parts that succeeded. */
function referencesIn(outcome: Outcome): string[] {
  return "fault" in outcome ? outcome.fault.message.match(/(?<=\(reference )\w+/g) ?? [] : [outcome.result.id];
}

function messageText({ role, content }: Message): string {
  const lines = typeof content === "string" ? [content] : content.map((part) => {
    if (part.type === "tool-call") return `${part.toolName} ${JSON.stringify(part.input)}`;
    if (part.type === "tool-result" && "value" in part.output) return String(part.output.value);
    return "text" in part ? part.text : "";
  });
  return [`[${role}]`, ...lines].join("\n");
}
