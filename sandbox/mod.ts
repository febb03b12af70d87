export { type Candidates, SandboxError, type SandboxFaultType } from "./fault.ts";
export { type MemorySandbox, memorySandbox } from "./memory.ts";
export type * from "./types.ts";
export { type OpenOptions, type OpenSandbox, openSandbox } from "./open.ts";
export type { Permission } from "./host/permissions.ts";
