import { SandboxError } from "./fault.ts";

const REASONS: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is too large for the system",
  EROFS: "the disk is read-only",
  EACCES: "permission denied",
  EPERM: "permission denied",
};

export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

export function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** The system's error as a typed fault, without the absolute path that its message holds. */
export function systemFault(error: unknown, action: "read" | "write", subject: string): SandboxError {
  if (error instanceof SandboxError) return error;
  const refusal = (reason: string): string => `Cannot ${action} ${subject || "the folder"}: ${reason}`;
  if (error instanceof Deno.errors.NotCapable) {
    return new SandboxError("AccessDeniedError", refusal("Deno's permissions refuse it"));
  }
  const reason = REASONS[codeOf(error) ?? ""] ??
    (error as Error).message.replace(/( \(os error|:).*/s, "").toLowerCase();
  const denied = action === "read" && error instanceof Deno.errors.PermissionDenied;
  return new SandboxError(denied ? "AccessDeniedError" : "StorageError", refusal(reason));
}

/** `write` may take fewer bytes than it is given. */
export function writeAll(file: Pick<Deno.FsFile, "writeSync">, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
}
