import { SandboxError } from "../fault.ts";
import { type Limits, PATH_LIMITS } from "../limits.ts";
import { childOf, isWithin, nameOf } from "../paths.ts";
import { type Entry, STAGED_NAME, type Store } from "./store.ts";

const PRIVATE_NAME = new RegExp(
  [
    /^\.(git|agents|ssh|gnupg|aws|kube|docker|netrc|npmrc|pypirc|pgpass|git-credentials)$/,
    /^\.env/,
    /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/,
    /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)$/,
  ].map((pattern) => pattern.source).join("|"),
  "i",
);

const ON_WINDOWS = Deno.build.os === "windows";
/** Devices, streams, short names and trailing dots: each is another name for something else. */
const WINDOWS_ALIAS = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|:|~\d|[. ]$/i;

export interface Rules {
  readonly limits: Limits;
  /** Names, and paths with all below them; so "" allows everything. */
  readonly allowPrivate: readonly string[];
  /** More paths that count as private. */
  readonly privatePaths: readonly string[];
  /** Bough's own state folder, if it lies inside. Nothing allows it. */
  readonly home?: string;
}

export interface Place {
  /** Normalised, and spelled as it is stored. */
  readonly path: string;
  readonly entry?: Entry;
}

/** The first layer: every path that a model wrote passes here before it reaches the store. */
export class Policy {
  constructor(readonly store: Store, readonly rules: Rules) {}

  locate(given: string): Place {
    let place: Place = { path: "", entry: { kind: "folder" } };
    for (const name of namesOf(given)) {
      const refusal = this.refusal(childOf(place.path, name));
      if (refusal) throw denied(given, refusal);
      place = place.entry?.kind === "folder" ? this.#child(place.path, name) : { path: childOf(place.path, name) };
      if (place.entry?.kind === "link") throw denied(given, `${place.path} is a link, and links are never followed`);
    }
    if (place.entry?.kind === "special") throw denied(given, "it is a pipe, a socket or a device");
    if (place.entry?.kind === "file" && place.entry.links > 1) {
      throw denied(given, "it is a hard link, whose other names may lie outside the folder");
    }
    return place;
  }

  /** Why the last name of this path is out of bounds, if it is. */
  refusal(path: string): string | undefined {
    const { limits, allowPrivate, privatePaths, home } = this.rules;
    const name = nameOf(path);
    if (STAGED_NAME.test(name) || (home !== undefined && fold(path) === fold(home))) {
      return "it belongs to Bough itself";
    }
    if (limits.notes && !limits.notes.name.test(path)) {
      return "under strict limits a name is up to 24 lower-case letters, digits and dashes, then .txt";
    }
    const isPrivate = PRIVATE_NAME.test(name) || privatePaths.some((other) => fold(other) === fold(path));
    if (!isPrivate) return undefined;
    const allowed = allowPrivate.some((other) => other === name || isWithin(path, other));
    return allowed ? undefined : `${name} is private`;
  }

  /** An accent is typed as one character, but macOS often stores it as two. */
  #child(folder: string, name: string): Place {
    for (const spelling of /[^ -~]/.test(name) ? [name, name.normalize("NFC"), name.normalize("NFD")] : [name]) {
      const path = childOf(folder, spelling);
      const entry = this.store.stat(path);
      if (entry) return { path, entry };
    }
    return { path: childOf(folder, name) };
  }
}

/** Splits a path or a pattern, and refuses one that could lead outside. */
export function namesOf(given: string): string[] {
  if (given.length > PATH_LIMITS.length) {
    throw new SandboxError("LimitExceededError", `A path may have ${PATH_LIMITS.length} characters at most`);
  }
  if (/[\p{Cc}\p{Cs}]/u.test(given)) throw denied(JSON.stringify(given), "it holds a control character");
  if (/^([\\/]|~([\\/]|$)|[a-z]:[\\/])/i.test(given)) throw denied(given, "a path must start inside the folder");
  if (/(^|[\\/])\.\.([\\/]|$)/.test(given)) throw denied(given, `".." could lead outside the folder`);
  const names = given.split(ON_WINDOWS ? /[\\/]/ : "/").filter((name) => name !== "" && name !== ".");
  for (const name of names) {
    if (ON_WINDOWS && WINDOWS_ALIAS.test(name)) throw denied(given, `Windows gives ${name} a special meaning`);
    if (name.length * 3 > PATH_LIMITS.nameBytes && new TextEncoder().encode(name).length > PATH_LIMITS.nameBytes) {
      throw new SandboxError("LimitExceededError", `A name may have ${PATH_LIMITS.nameBytes} bytes at most`);
    }
  }
  return names;
}

export function denied(path: string, reason: string): SandboxError {
  return new SandboxError("AccessDeniedError", `Cannot use ${path}: ${reason}`);
}

/** Many file systems ignore letter case and the form of accents. */
function fold(path: string): string {
  return path.normalize().toLowerCase();
}
