import { UsageError } from "../../faults.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface HostedOptions {
  readonly baseUrl?: string;
  /** Asks the user for a missing key. */
  askKey?(variable: string): Promise<string | undefined>;
  /** By default, the process's. */
  readonly env?: Environment;
}

/** All that the provider's Worker is told. It cannot read the environment. */
export interface Endpoint {
  readonly api: "ollama" | "responses" | "openai_chat" | "anthropic" | "compatible";
  readonly model: string;
  /** Without a closing slash. */
  readonly url: string;
  readonly key?: string;
  /** Where the key is looked for, if this server may have one. */
  readonly keyVariable?: string;
  readonly stallSeconds: number;
  /** For Ollama, whose requests state it. */
  readonly contextLength?: number;
  /** Whether this is the machine's own Ollama, which Bough may start. */
  readonly isLocalOllama?: boolean;
}

type Server = Omit<Endpoint, "model" | "key" | "stallSeconds"> & { readonly needsKey: boolean };

const STALL_SECONDS = 300;
/** Ollama's own default can be 4,096, and a role's instructions and tools take half of that. */
const OLLAMA_CONTEXT_LENGTH = 16_384;
const OLLAMA_PORT = 11434;
const OLLAMA_CLOUD = "https://ollama.com";
const OPENAI = "https://api.openai.com/v1";

const PROVIDERS: Readonly<Record<string, (baseUrl: string | undefined, env: Environment) => Server>> = {
  ollama(baseUrl, env): Server {
    const url = address(baseUrl ?? ollamaHost(env.OLLAMA_HOST?.trim() || "127.0.0.1")).replace(/\/(api|v1)$/, "");
    // The key is for the cloud alone, and never chooses it.
    if (url === OLLAMA_CLOUD) return { api: "ollama", url, keyVariable: "OLLAMA_API_KEY", needsKey: true };
    return {
      api: "ollama",
      url,
      needsKey: false,
      contextLength: Math.ceil(positive(env, "OLLAMA_CONTEXT_LENGTH") ?? OLLAMA_CONTEXT_LENGTH),
      isLocalOllama: baseUrl === undefined && /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(url),
    };
  },
  openai(baseUrl, env): Server {
    const url = withVersion(address(baseUrl ?? (env.OPENAI_BASE_URL || OPENAI)));
    // Some of OpenAI's models have only the Responses API, and many gateways only Chat Completions.
    return { api: url === OPENAI ? "responses" : "openai_chat", url, keyVariable: "OPENAI_API_KEY", needsKey: true };
  },
  anthropic(baseUrl, env): Server {
    const root = address(baseUrl ?? (env.ANTHROPIC_BASE_URL || "https://api.anthropic.com")).replace(/\/v1$/, "");
    return { api: "anthropic", url: `${root}/v1`, keyVariable: "ANTHROPIC_API_KEY", needsKey: true };
  },
  compatible(baseUrl): Server {
    if (!baseUrl) throw new UsageError("A compatible: model needs its server's address: give --base-url URL.");
    return { api: "compatible", url: withVersion(address(baseUrl)), keyVariable: "BOUGH_API_KEY", needsKey: false };
  },
};

export async function endpointOf(
  spec: string,
  { baseUrl, askKey, env }: HostedOptions & { readonly env: Environment },
): Promise<Endpoint> {
  const [, provider = spec, model] = /^(\w+):(.*)$/s.exec(spec) ?? [];
  if (!Object.hasOwn(PROVIDERS, provider)) throw new UsageError(`There is no provider named ${provider}.`);
  if (!model.trim()) throw new UsageError(`Give a model's name, as in ${provider}:NAME.`);
  const { needsKey, ...server } = PROVIDERS[provider](baseUrl, env);
  const stallSeconds = positive(env, "BOUGH_STALL_SECONDS") ?? STALL_SECONDS;
  const variable = server.keyVariable;
  const key = variable && (env[variable]?.trim() || (needsKey && (await askKey?.(variable))?.trim())) || undefined;
  if (needsKey && !key) throw new UsageError(`${spec} needs a key: set ${variable}.`);
  if (key && /[^!-~]/.test(key)) throw new UsageError(`${variable} holds a space or a character that no key has.`);
  return { ...server, model, key, stallSeconds };
}

/** The host and port, as Deno's network permission names them. */
export function hostOf({ url }: Endpoint): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** The error leaves the text out, since a password or a key may be in it. */
function address(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new UsageError("A server's address must start with http:// or https://, and have no password or query.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function withVersion(url: string): string {
  return new URL(url).pathname === "/" ? `${url}/v1` : url;
}

/** OLLAMA_HOST may leave out its scheme, host or port, and is also the address that the server listens on. */
function ollamaHost(host: string): string {
  const port = /:\d+(\/|$)/.test(host) ? "" : `:${OLLAMA_PORT}`;
  const url = host.includes("://") ? host : `http://${host}${port}`;
  return url.replace(/\/\/(0\.0\.0\.0|\[::\]|)(?=:)/, "//127.0.0.1");
}

function positive(env: Environment, variable: string): number | undefined {
  const text = env[variable];
  if (!text) return undefined;
  if (Number(text) > 0 && Number(text) <= 2_000_000) return Number(text);
  throw new UsageError(`${variable} must be a number above 0 and up to 2000000, not ${text}.`);
}
