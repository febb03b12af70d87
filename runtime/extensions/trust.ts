import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { UsageError } from "../faults.ts";
import { readStored, Version } from "../stored.ts";

export type Trust = "absent" | "untrusted" | "changed" | "trusted";

const MOST_ENTRIES = 5000;
const MOST_BYTES = 50_000_000;

const TrustRecord = v.object({ version: Version, dir: v.string(), digest: v.string() });

export function agentsFolder(dir: string): string {
  return join(dir, ".agents");
}

/** Whether the `.agents` of `dir` is, byte for byte, what the user trusted there. `dir` is a real path. */
export function trustOf(dir: string, home: string): Trust {
  if (!existsSync(agentsFolder(dir))) return "absent";
  const record = readStored(TrustRecord, recordFile(dir, home));
  if (record === undefined) return "untrusted";
  return record.digest === digestOf(dir, agentFiles(dir)) ? "trusted" : "changed";
}

/** Gives the files that are now trusted. */
export function grantTrust(dir: string, home: string): string[] {
  if (!existsSync(agentsFolder(dir))) throw new UsageError(`${dir} has no .agents folder to trust.`);
  const files = agentFiles(dir);
  const file = recordFile(dir, home);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ version: 1, dir, digest: digestOf(dir, files) }), { mode: 0o600 });
  return files;
}

export function revokeTrust(dir: string, home: string): void {
  rmSync(recordFile(dir, home), { force: true });
}

function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

function recordFile(dir: string, home: string): string {
  return join(home, "trust", `${sha256(dir)}.json`);
}

function digestOf(dir: string, files: readonly string[]): string {
  return sha256(JSON.stringify(files.map((file) => [file, sha256(readFileSync(join(dir, file)))])));
}

/** Links are followed, as the loaders follow them; the limits end a loop of links. */
function agentFiles(dir: string): string[] {
  const files: string[] = [];
  const entries = [agentsFolder("")];
  let bytes = 0;
  for (const entry of entries) {
    const path = join(dir, entry);
    const info = statSync(path, { throwIfNoEntry: false });
    if (info?.isDirectory()) entries.push(...readdirSync(path).sort().map((name) => join(entry, name)));
    if (info?.isFile()) {
      files.push(entry);
      bytes += info.size;
    }
    if (entries.length > MOST_ENTRIES || bytes > MOST_BYTES) {
      throw new UsageError(`${agentsFolder(dir)} is too large to trust: the limit is ${MOST_ENTRIES} files and 50 MB.`);
    }
  }
  return files.sort();
}
