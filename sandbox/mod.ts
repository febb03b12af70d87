export { type Candidates, SandboxError, type SandboxFaultType } from "./fault.ts";
export { type MemorySandbox, memorySandbox } from "./memory.ts";
export type * from "./types.ts";
