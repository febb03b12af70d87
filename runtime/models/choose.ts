import { resolve } from "node:path";
import { FaultError } from "../faults.ts";
import type { Role } from "../roles/role.ts";
import { PAGE } from "./hosted/page.ts";
import type { Model } from "./model.ts";

export interface ModelSettings {
  readonly device?: string;
  /** Base URLs, the first that fits first. One that came with a hosted model fits that provider alone. */
  readonly servers?: readonly { readonly baseUrl?: string; readonly model?: string }[];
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
  return servers.find(({ baseUrl, model }) => baseUrl && (providerOf(model) ?? providerOf(spec)) === providerOf(spec))
    ?.baseUrl;
}

/** `spec` is as `--model` takes it. */
export async function loadModel(spec: string, settings: ModelSettings = {}): Promise<Model> {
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
  /** By role, in place of what the role names. */
  readonly byRole: Readonly<Record<string, string>>;
}

/** A session's models. Each is loaded once, however many roles use it; the shared one starts loading at once. */
export class SessionModels {
  readonly #loading = new Map<string, Promise<Model>>();
  readonly #loaded = new Set<string>();
  readonly #byRole: ReadonlyMap<string, string>;
  #shared: string | Model;

  constructor({ shared, byRole }: ModelChoice, private readonly settings: ModelSettings) {
    this.#shared = shared;
    this.#byRole = new Map(Object.entries(byRole));
    if (typeof shared === "string") this.#load(shared);
  }

  async shared(): Promise<Model> {
    if (typeof this.#shared !== "string") return this.#shared;
    const spec = this.#shared;
    const model = await this.#load(spec);
    return this.#shared === spec ? this.#shared = model : await this.shared();
  }

  async share(spec: string): Promise<Model> {
    return this.#shared = await this.#load(spec);
  }

  async of(role: Role): Promise<Model> {
    const own = this.#specOf(role);
    const fixed = own === undefined ? void await this.shared() : await this.#load(own);
    // The loop keeps a role's model for good, so it gets one that follows `share`.
    const current = (): Model => fixed ?? this.#shared as Model;
    return {
      get name(): string {
        return current().name;
      },
      open: (brief) =>
        current().open(
          isHosted(current().name) ? brief : { ...brief, tools: brief.tools.filter((tool) => tool !== PAGE) },
        ),
    };
  }

  /** Starts the Workers of these roles' hosted models. One that fails is reported when its role is built. */
  async hosted(roles: readonly Role[]): Promise<Model[]> {
    const specs = new Set(roles.flatMap((role) => this.#specOf(role) ?? []).filter(isHosted));
    const settled = await Promise.allSettled(specs.values().map((spec) => this.#load(spec)));
    return settled.flatMap((result) => result.status === "fulfilled" ? result.value : []);
  }

  /** What it takes to load those of these roles' models that have yet to load. Each then holds its own grants. */
  needs(roles: readonly Role[]): { net: boolean; ffi: boolean; run: boolean } {
    const specs = [...this.#loading.keys(), ...roles.flatMap((role) => this.#specOf(role) ?? [])];
    if (typeof this.#shared === "string") specs.push(this.#shared);
    const providers = specs.filter((spec) => !this.#loaded.has(spec)).map((spec) => providerOf(spec));
    return { net: providers.some(Boolean), ffi: providers.includes(undefined), run: providers.includes("ollama") };
  }

  /** Waits for those that are still loading: onnxruntime crashes if the process exits under it. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#loading.values().map(async (model) => await (await model).close?.()));
  }

  #specOf(role: Role): string | undefined {
    return this.#byRole.get(role.name) ?? role.model;
  }

  #load(spec: string): Promise<Model> {
    let model = this.#loading.get(spec);
    if (!model) {
      this.#loading.set(spec, model = loadModel(spec, this.settings));
      // After a fault, such as a server that is down, the next run tries again.
      model.then(() => this.#loaded.add(spec), (error) => error instanceof FaultError && this.#loading.delete(spec));
    }
    return model;
  }
}
