import { existsSync } from "node:fs";
import { join } from "node:path";
import { type OpenSandbox, openSandbox, SandboxError, type SandboxOptions } from "../sandbox/mod.ts";
import { type Config, configFolder, homeFolder, loadConfig } from "./config.ts";
import type { RunEvent } from "./events.ts";
import { FaultError, UsageError } from "./faults.ts";
import { type Files, type Folder, openFolder, realFolder } from "./folder.ts";
import type { KitSources } from "./loop/kit.ts";
import { type Limits, STANDARD_LIMITS, STRICT_LIMITS, withLimits } from "./loop/limits.ts";
import { anchorModel, isSpec, type ModelSettings, SessionModels } from "./models/choose.ts";
import type { Model } from "./models/model.ts";
import type { PermissionStates } from "./permissions.ts";
import type { Budget, Role } from "./roles/role.ts";
import { createSessionLog, readSession, type SavedSession } from "./saved_sessions.ts";
import type { Session, Task } from "./session.ts";
import type { Tool } from "./tools/tool.ts";
import type { RunTree } from "./tree.ts";

export interface BoughOptions extends SandboxOptions, Pick<ModelSettings, "device" | "askKey"> {
  /** By default, the resumed session's folder, or else a new scratch folder. */
  readonly dir?: string;
  /** Made in the folder first. A name that exists is an error. */
  readonly files?: Files;
  /** As `--model` takes it, or a model of your own, which you close. By default BOUGH_MODEL, or the config's. */
  readonly model?: string | Model;
  /** The same for a model that takes over a task which the first declines. By default the config's, if any. */
  readonly fallbackModel?: string | Model;
  readonly baseUrl?: string;
  /** The role that gets a task which names none. */
  readonly role?: string;
  /** Folders laid out like `.agents/`. To name one is to trust it. */
  readonly agents?: readonly string[];
  readonly roles?: readonly Role[];
  readonly tools?: readonly Tool[];
  readonly depth?: number;
  /** The most for any one run. */
  readonly budget?: Budget;
  /** The most for all the runs of a task together. */
  readonly total?: Budget;
  /** Whether the events are saved as a session in `home`. */
  readonly save?: boolean;
  /** A saved session to go on from: its id, or `last`. */
  readonly resume?: string;
  readonly home?: string;
  readonly configDir?: string;
  onEvent?(event: RunEvent): void;
  /** A broken role, an untrusted `.agents`, a session that cannot be saved, a scratch folder that is kept. */
  onWarning?(message: string): void;
}

/** The grants of Deno's that a session can do without. */
export type Grant = "net" | "run" | "ffi";

export interface Bough extends AsyncDisposable {
  readonly dir: string;
  /** The id under which the session is saved. */
  readonly sessionId?: string;
  /** The events of the resumed session, which the tree already holds. */
  readonly earlier: readonly RunEvent[];
  readonly tree: RunTree;
  readonly roles: ReadonlyMap<string, Role | Error>;
  readonly sandbox: OpenSandbox;
  /** Throws a `UsageError` for an empty task, or an unknown or malformed role. Its model may still be loading. */
  start(task: string, options?: { readonly role?: string }): Task;
  /** A session of its own in a sub-folder, on the same models and tools. It is not saved or undoable, and has no fallback model. */
  sessionIn(subfolder: string): Session;
  /** Waits until the role's model and tools have loaded. Throws a `UsageError` if the role cannot be built. */
  ready(role?: string): Promise<void>;
  /** The model of the roles that name none, once it has loaded. */
  model(): Promise<Model>;
  /** The hosted ones among the fallback model and those that single roles name. */
  hostedModels(): Promise<Model[]>;
  /** Loads another such model, for the runs that start from then on. If it fails to load, nothing changes. */
  useModel(spec: string): Promise<Model>;
  addFiles(files: Files): void;
  /** By user's tool, what `Deno.permissions.query` says in its process. */
  toolPermissions(): Promise<Record<string, PermissionStates>>;
  /** What the process may revoke after `ready()`, if it will not call `useModel`. */
  unneededGrants(): Grant[];
  /** Cancels the tasks, stops every Worker and process, and removes a scratch folder that holds nothing new. */
  close(): Promise<void>;
}

/** Puts a session together. Models load in the background. Wrong options or configuration throw a `UsageError`. */
export async function openBough(options: BoughOptions = {}): Promise<Bough> {
  const { home = homeFolder(), configDir = configFolder(), role: topRole = "agent", onWarning = () => {} } = options;
  const config = loadConfig(configDir);
  const agents = (options.agents ?? []).map(extensionFolder);
  const saved = options.resume === undefined ? undefined : readSession(home, options.resume);
  const earlier = saved?.events ?? [];

  await using parts = new AsyncDisposableStack();
  const folder = saved && options.dir === undefined ? reopenFolder(saved, onWarning) : openFolder(options.dir);
  const { dir } = folder;
  parts.defer(() => void (folder.close() && onWarning(`Your files are in the scratch folder ${dir}`)));

  // The Workers start first, and load while the rest is imported.
  const models = openModels(options, config);
  parts.defer(() => models.close());
  const allowPrivate = [...config.allowPrivate, ...options.allowPrivate ?? []];
  const [sandbox, { loadExtensions }, { createSession }, { brokenRole, unknownRole }] = await Promise.all([
    // Tools must not be able to write the roles, tools or config that a later session loads.
    openSandbox({ ...options, dir, home, allowPrivate, privatePaths: [configDir, ...agents] }).catch((error) => {
      throw error instanceof SandboxError ? new UsageError(error.message, { cause: error }) : error;
    }).then((sandbox) => parts.use(sandbox)),
    import("./extensions/mod.ts"),
    import("./session.ts"),
    import("./loop/kit.ts"),
  ]);

  const trusted = agents.includes(join(dir, ".agents")) ? [] : await trustedFolders(dir, home, onWarning);
  const extensions = loadExtensions([configDir, ...trusted, ...agents], options, config.mcpServers);
  parts.defer(() => extensions.close());
  const { roles } = extensions;
  const sound = [...roles.values()].flatMap((role) => role instanceof Error ? [] : role);
  const reported = new Set([topRole]);
  function reportBroken(role: string, cause: unknown): void {
    if (!reported.has(role)) onWarning(brokenRole(role, cause));
    reported.add(role);
  }
  function reporting<Part>(role: Role, part: Promise<Part>): Promise<Part> {
    return part.catch((error) => {
      if (!(error instanceof FaultError)) reportBroken(role.name, error);
      throw error;
    });
  }
  for (const warning of extensions.warnings) onWarning(warning);
  for (const [name, role] of roles) if (role instanceof Error) reportBroken(name, role);

  const log = options.save
    ? parts.adopt(createSessionLog({ home, folder, earlier, onWarning }), (log) => log.close())
    : null;
  const limits = limitsOf(options);
  const sources: KitSources = {
    roles,
    tools: (role) => reporting(role, extensions.tools(role)),
    model: (role, onFallbackModel) => reporting(role, models.of(role, onFallbackModel)),
  };
  const session = createSession({
    ...sources,
    hasFallbackModel: (role) => models.hasFallback(role),
    limits,
    sandbox,
    earlier,
    onEvent(event): void {
      log?.add(event);
      options.onEvent?.(event);
    },
  });
  const running = new Set<Task>();
  parts.defer(async () => {
    for (const task of running) task.cancel();
    await Promise.all(running.values().map(({ result }) => result));
  });
  folder.add(options.files ?? {});

  const open = parts.move();
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => closing ??= open.disposeAsync();
  return {
    dir,
    sessionId: log?.id,
    earlier,
    tree: session.tree,
    roles,
    sandbox,
    start(text: string, { role = topRole } = {}): Task {
      if (closing) throw new UsageError("The session has closed.");
      const task = session.start(text, { role });
      running.add(task);
      task.result.then(() => running.delete(task));
      return task;
    },
    sessionIn: (subfolder) => createSession({ ...sources, limits, sandbox: sandbox.within(subfolder) }),
    async ready(name = topRole): Promise<void> {
      const role = roles.get(name);
      if (!role) throw new UsageError(unknownRole(name, roles));
      try {
        if (role instanceof Error) throw role;
        // Where a key can be asked for, that waits until its role is used.
        await Promise.all([extensions.tools(role), models.of(role), options.askKey ?? models.hosted(sound)]);
      } catch (error) {
        // A fault, such as a server that is down, is for the run to report or recover from.
        if (!(error instanceof FaultError)) throw new UsageError(brokenRole(name, error), { cause: error });
      }
    },
    model: () => models.shared(),
    hostedModels: () => models.hosted(sound),
    useModel: (spec) => models.share(spec),
    addFiles: folder.add,
    toolPermissions: extensions.permissions,
    unneededGrants(): Grant[] {
      const needed = models.needs(sound);
      needed.run ||= extensions.startsProcesses;
      needed.net ||= extensions.usesNetwork;
      return (Object.keys(needed) as Grant[]).filter((grant) => !needed[grant]);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function extensionFolder(path: string): string {
  const folder = realFolder(path);
  if (["roles", "agents", "skills", "tools"].some((name) => existsSync(join(folder, name)))) return folder;
  throw new UsageError(`${path} is not laid out like .agents/: it has no roles, skills or tools folder.`);
}

function openModels({ baseUrl, device, askKey, ...options }: BoughOptions, config: Config): SessionModels {
  const named = Deno.env.get("BOUGH_MODEL");
  const shared = options.model ?? (named ? anchorModel(named, Deno.env.get("INIT_CWD") ?? ".") : config.model) ??
    "embedded";
  const fallback = options.fallbackModel ?? config.fallbackModel;
  const servers = [
    { baseUrl, beside: [shared, fallback].filter(isSpec) },
    { baseUrl: config.baseUrl, beside: [config.model, config.fallbackModel, ...Object.values(config.models)] },
  ];
  return new SessionModels({ shared, fallback, byRole: config.models }, { device, askKey, servers });
}

/** A scratch folder that held nothing new was removed at exit, so its session goes on in one like it. */
function reopenFolder({ id, dir, scratch }: SavedSession, onWarning: (message: string) => void): Folder {
  if (existsSync(dir)) return openFolder(dir);
  if (!scratch) throw new UsageError(`The folder of the session ${id}, ${dir}, is gone. Name another with --dir.`);
  const folder = openFolder();
  folder.add(scratch);
  onWarning(`${dir} is gone, so the session goes on in a new scratch folder, with the files that it started with.`);
  return folder;
}

async function trustedFolders(dir: string, home: string, onWarning: (message: string) => void): Promise<string[]> {
  const folder = join(dir, ".agents");
  if (!existsSync(folder)) return [];
  const trust = (await import("./extensions/trust.ts")).trustOf(dir, home);
  if (trust === "trusted") return [folder];
  const state = trust === "changed" ? "has changed since you trusted it" : "is not trusted";
  onWarning(`${folder} ${state}, so it was not loaded. Read it, then run bough trust in ${dir}`);
  return [];
}

function limitsOf({ limits, depth, budget, total }: BoughOptions): Limits {
  return withLimits({ depth, run: budget, tree: total }, limits === "strict" ? STRICT_LIMITS : STANDARD_LIMITS);
}
