import { join, resolve } from "node:path";
import envPaths from "env-paths";
import * as v from "valibot";
import { anchorModel } from "./models/choose.ts";
import { readStored, Version } from "./stored.ts";

/** Holds sessions, undo data, trust and trained models. */
export function homeFolder(): string {
  const paths = envPaths("bough", { suffix: "" });
  // On Linux, `log` is the XDG state folder; elsewhere it is a folder that the system may clear.
  return resolve(Deno.env.get("BOUGH_HOME") || (Deno.build.os === "linux" ? paths.log : paths.data));
}

/** Holds `config.json`, and the user's own roles, skills and tools. */
export function configFolder(): string {
  return resolve(Deno.env.get("BOUGH_CONFIG") || envPaths("bough", { suffix: "" }).config);
}

const Texts = v.record(v.string(), v.string());

const McpServer = v.union([
  v.object({ command: v.string(), args: v.optional(v.array(v.string()), []), env: v.optional(Texts, {}) }),
  v.object({ url: v.pipe(v.string(), v.url()), headers: v.optional(Texts, {}) }),
], "give a command, or a url");

const Config = v.strictObject({
  version: v.optional(Version),
  model: v.optional(v.string()),
  fallbackModel: v.optional(v.string()),
  models: v.optional(Texts, {}),
  baseUrl: v.optional(v.pipe(v.string(), v.url())),
  mcpServers: v.optional(v.record(v.string(), McpServer), {}),
  allowPrivate: v.optional(v.array(v.string()), []),
});

export type Config = v.InferOutput<typeof Config>;

export function loadConfig(folder: string): Config {
  const config = readStored(Config, join(folder, "config.json")) ?? v.parse(Config, {});
  return {
    ...config,
    model: config.model && anchorModel(config.model, folder),
    fallbackModel: config.fallbackModel && anchorModel(config.fallbackModel, folder),
    models: Object.fromEntries(Object.entries(config.models).map(([role, spec]) => [role, anchorModel(spec, folder)])),
  };
}
