import * as v from "valibot";
import { type Fault, type FaultType, toFault } from "../../../faults.ts";
import { cut, sentence } from "../../../report/phrases.ts";
import { type Endpoint, hostOf } from "../endpoint.ts";

export interface Failure {
  readonly fault: Fault;
  /** Whether the same request may pass a little later. */
  readonly passing: boolean;
  /** How long the server asked to be left alone. */
  readonly waitMs?: number;
}

const Text = v.fallback(v.string(), "");

/** What the SDK's errors, and those inside a stream, have in common. */
const Thrown = v.object({
  message: Text,
  responseBody: Text,
  statusCode: v.fallback(v.optional(v.number()), undefined),
  responseHeaders: v.fallback(v.record(v.string(), v.string()), {}),
  type: Text,
  code: v.optional(v.unknown()),
  cause: v.fallback(v.optional(v.object({ message: Text })), undefined),
});
type Thrown = v.InferOutput<typeof Thrown>;

/** No provider has a status for it: these are the words of OpenAI and vLLM, Anthropic, llama.cpp and Ollama. */
const OVERFLOW =
  /context_length_exceeded|maximum context length|prompt (is )?too long|exceed\w* (\w+ ){0,3}context|request_too_large/i;
/** Sent as a 429, though waiting does not help. */
const OUT_OF_CREDIT = /insufficient_quota|spend_limit/;
const LONGEST_MESSAGE = 500;

/** What a request threw, as a fault that never holds the key. `begun` is whether the reply had started. */
export function failureOf(error: unknown, endpoint: Endpoint, begun: boolean): Failure {
  const thrown = v.parse(Thrown, fieldsOf(error));
  const { type, message, passing = false } = diagnose(error, thrown, endpoint, begun);
  const safe = endpoint.key ? message.replaceAll(endpoint.key, "[key]") : message;
  const hint = type === "ContextOverflowError" && endpoint.contextLength
    ? ` Bough asked for ${endpoint.contextLength} tokens of context; OLLAMA_CONTEXT_LENGTH sets that.`
    : "";
  const fault = { error_type: type, message: sentence(cut(safe.trim(), LONGEST_MESSAGE)) + hint };
  return { fault, passing, waitMs: retryAfter(thrown.responseHeaders) };
}

function fieldsOf(error: unknown): object {
  return typeof error === "object" && error !== null ? error : { message: String(error) };
}

function diagnose(
  error: unknown,
  { message, responseBody, statusCode, type, code, cause }: Thrown,
  endpoint: Endpoint,
  begun: boolean,
): { type: FaultType; message: string; passing?: boolean } {
  const known = toFault(error, "ModelError").error_type;
  if (known !== "ModelError") return { type: known, message };
  const host = hostOf(endpoint);
  if (error instanceof Deno.errors.NotCapable) {
    return { type: "ProviderRejectedError", message: `${host} redirects to another host: ${message.split(",")[0]}` };
  }
  const status = statusCode ?? (typeof code === "number" ? code : undefined);
  const all = `${type} ${code} ${message} ${responseBody}`;
  const said = `${host} answered${status ? ` ${status}` : ""}: ${message || responseBody || "no reason"}`;

  if (status === 413 || (status !== 429 && OVERFLOW.test(all))) return { type: "ContextOverflowError", message: said };
  if (OUT_OF_CREDIT.test(all)) return { type: "ProviderRejectedError", message: said };
  if (status === 408 || status === 429 || (status ?? 0) >= 500 || /server_error|overloaded/.test(type)) {
    return { type: "ProviderUnavailableError", message: said, passing: true };
  }
  if ((status ?? 0) >= 300) return { type: "ProviderRejectedError", message: rejection(status!, said, endpoint) };
  const reason = cause?.message && !message.includes(cause.message) ? `${message}: ${cause.message}` : message;
  if (begun || status) return { type: "IncompleteReplyError", message: `The reply of ${host} broke off: ${reason}` };
  return { type: "ProviderUnavailableError", message: `Cannot reach ${host}: ${reason}`, passing: true };
}

function rejection(status: number, said: string, endpoint: Endpoint): string {
  const { api, model, keyVariable } = endpoint;
  // The server's own words are left out, since they may quote a part of the key.
  if (status === 401) {
    const remedy = keyVariable ? `Check ${keyVariable}` : "For a cloud model, run: ollama signin";
    return `${hostOf(endpoint)} answered 401: the key is wrong or missing. ${remedy}`;
  }
  const lacksModel = api === "ollama" && !keyVariable && status === 404 && /model.*not found/.test(said);
  return lacksModel ? `Ollama does not have ${model}. Run "ollama pull ${model}"` : said;
}

/** Retry-After is a number of seconds, or a date. */
function retryAfter(headers: Readonly<Record<string, string>>): number | undefined {
  const header = headers["retry-after"];
  return [Number(headers["retry-after-ms"]), Number(header) * 1000, Date.parse(header) - Date.now()]
    .find((ms) => ms >= 0);
}
