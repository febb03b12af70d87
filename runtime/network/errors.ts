/** A model's files are missing, damaged or of a kind that Bough cannot run. */
export class ModelFileError extends Error {
  override readonly name = "ModelFileError";
}

/** The processor that was asked for is unknown or absent. */
export class DeviceError extends Error {
  override readonly name = "DeviceError";
}

/** The first line of whatever was thrown. */
export function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).trim().split("\n")[0];
}
