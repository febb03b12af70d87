import { resolve } from "node:path";

const HOSTED = /^(ollama|openai|anthropic|compatible):/;

export function isHosted(spec: string): boolean {
  return HOSTED.test(spec);
}

/** Makes the spec independent of where it was written: a path is taken from `base`. */
export function anchorModel(spec: string, base: string): string {
  return spec === "embedded" || isHosted(spec) ? spec : resolve(base, spec);
}
