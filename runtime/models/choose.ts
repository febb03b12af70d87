import { resolve } from "node:path";
import { FaultError } from "../faults.ts";
import type { Role } from "../roles/role.ts";
import type { Model } from "./model.ts";

/** A base URL, and the models that were named beside it. It fits the provider of the first hosted one, or else any. */
export interface Server {
  readonly baseUrl?: string;
  readonly beside: readonly (string | undefined)[];
}

export interface ModelSettings {
  readonly device?: string;
  /** The first that fits is used. */
  readonly servers?: readonly Server[];
  /** Asks the user for a provider's missing key. */
  askKey?(variable: string): Promise<string | undefined>;
}

function providerOf(spec = ""): string | undefined {
  return /^(ollama|openai|anthropic|compatible):/.exec(spec)?.[1];
}

export function isHosted(spec: string): boolean {
  return providerOf(spec) !== undefined;
}

/** Makes the spec independent of where it was written: a path is taken from `base`. */
export function anchorModel(spec: string, base: string): string {
  return spec === "embedded" || isHosted(spec) ? spec : resolve(base, spec);
}

/** So that one provider's key never goes to the server that was set for another. */
export function baseUrlFor(spec: string, { servers = [] }: ModelSettings): string | undefined {
  const fits = ({ beside }: Server): boolean => providerOf(beside.find(providerOf) ?? spec) === providerOf(spec);
  return servers.find((server) => server.baseUrl && fits(server))?.baseUrl;
}

/** `spec` is as `--model` takes it. */
async function loadModel(spec: string, settings: ModelSettings = {}): Promise<Model> {
  if (isHosted(spec)) {
    const { loadHostedModel } = await import("./hosted/mod.ts");
    return await loadHostedModel(spec, { baseUrl: baseUrlFor(spec, settings), askKey: settings.askKey });
  }
  const { EMBEDDED, loadLocalModel } = await import("./local/mod.ts");
  return await loadLocalModel(spec === "embedded" ? EMBEDDED : spec, { device: settings.device });
}

export interface ModelChoice {
  /** For the roles that name none. */
  readonly shared: string | Model;
  /** Takes the shared one's place, for a task that it has declined. */
  readonly fallback?: string | Model;
  /** By role, in place of what the role names. */
  readonly byRole: Readonly<Record<string, string>>;
}

/** A session's models. Each is loaded once, however many roles use it; the shared one starts loading at once. */
export class SessionModels {
  readonly #loading = new Map<string, Promise<Model>>();
  /** Those that have loaded, or never will. */
  readonly #settled = new Set<string>();
  readonly #byRole: ReadonlyMap<string, string>;
  readonly #fallback?: string | Model;
  #shared: string | Model;

  constructor({ shared, fallback, byRole }: ModelChoice, private readonly settings: ModelSettings) {
    this.#shared = shared;
    this.#fallback = fallback;
    this.#byRole = new Map(Object.entries(byRole));
    this.#load(shared);
  }

  async shared(): Promise<Model> {
    const wanted = this.#shared;
    const model = await this.#load(wanted);
    return this.#shared === wanted ? model : await this.shared();
  }

  async share(spec: string): Promise<Model> {
    const model = await this.#load(spec);
    this.#shared = spec;
    return model;
  }

  of(role: Role, onFallbackModel = false): Promise<Model> {
    const wanted = this.#specOf(role) ?? (onFallbackModel ? this.#fallback : undefined);
    return wanted === undefined ? this.shared() : this.#load(wanted);
  }

  hasFallback(role: Role): boolean {
    return this.#fallback !== undefined && this.#fallback !== this.#shared && this.#specOf(role) === undefined;
  }

  /** Starts the Workers of the hosted models beside the shared one. One that fails is reported when a run needs it. */
  async hosted(roles: readonly Role[]): Promise<Model[]> {
    const specs = new Set(this.#otherSpecs(roles).filter(isHosted));
    const settled = await Promise.allSettled(specs.values().map((spec) => this.#load(spec)));
    return settled.flatMap((result) => result.status === "fulfilled" ? result.value : []);
  }

  /** What it takes to load the models that have yet to load. Each then holds its own grants. */
  needs(roles: readonly Role[]): { net: boolean; ffi: boolean; run: boolean } {
    const specs = [this.#shared, ...this.#loading.keys(), ...this.#otherSpecs(roles)].filter(isSpec);
    const providers = specs.filter((spec) => !this.#settled.has(spec)).map((spec) => providerOf(spec));
    return { net: providers.some(Boolean), ffi: providers.includes(undefined), run: providers.includes("ollama") };
  }

  /** Waits for a local model that is still loading, since onnxruntime crashes if the process exits under it. */
  async close(): Promise<void> {
    const closings = [...this.#loading].map(([spec, model]) => {
      const closed = model.then((model) => model.close?.()).catch(() => {});
      // A hosted one may be waiting for Ollama to start, which Ctrl-C must not.
      return isHosted(spec) && !this.#settled.has(spec) ? undefined : closed;
    });
    await Promise.all(closings);
  }

  #specOf(role: Role): string | undefined {
    return this.#byRole.get(role.name) ?? role.model;
  }

  #otherSpecs(roles: readonly Role[]): string[] {
    return [this.#fallback, ...roles.map((role) => this.#specOf(role))].filter(isSpec);
  }

  #load(wanted: string | Model): Promise<Model> {
    if (!isSpec(wanted)) return Promise.resolve(wanted);
    return this.#loading.getOrInsertComputed(wanted, (spec) => {
      const model = loadModel(spec, this.settings);
      const settle = (): void => void this.#settled.add(spec);
      // After a fault, such as a server that is down, the next run tries again.
      model.then(settle, (error) => error instanceof FaultError ? this.#loading.delete(spec) : settle());
      return model;
    });
  }
}

export function isSpec(model: string | Model | undefined): model is string {
  return typeof model === "string";
}
