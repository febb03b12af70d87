import type { Model } from "../model.ts";
import { Connection } from "./connection.ts";
import { openConversation } from "./conversation/conversation.ts";
import { type Endpoint, endpointOf, type HostedOptions } from "./endpoint.ts";
import { PAGE } from "./page.ts";
import { ensureOllama } from "./start_ollama.ts";

export type HostedModel = Required<Model>;

/** `spec` is a provider, a colon and a model's name. Once this has settled, the caller needs no network permission. */
export async function loadHostedModel(spec: string, options: HostedOptions = {}): Promise<HostedModel> {
  const { env = Deno.env.toObject() } = options;
  return await connect(spec, await endpointOf(spec, { ...options, env }), env);
}

export async function connect(name: string, endpoint: Endpoint, env: HostedOptions["env"] = {}): Promise<HostedModel> {
  const connection = new Connection(endpoint);
  try {
    await connection.started;
    if (endpoint.isLocalOllama) await ensureOllama(endpoint, env, () => connection.isListening());
  } catch (error) {
    connection.close();
    throw error;
  }
  return {
    name,
    tools: [PAGE],
    open: (brief) => openConversation(brief, (request) => connection.reply(request, brief)),
    permissions: () => connection.permissions(),
    close: () => Promise.resolve(connection.close()),
  };
}
