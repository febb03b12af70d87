// Preloaded by `launch`, so that the real command line takes its pipes for a terminal of 80 by 24.
import process from "node:process";

// Node's streams must be made first, while Deno still knows them for pipes.
Object.assign(process.stdin, { isTTY: true, setRawMode: () => process.stdin });
Object.defineProperties(process.stdout, { isTTY: { value: true }, columns: { value: 80 }, rows: { value: 24 } });
for (const stream of [Deno.stdin, Deno.stdout]) stream.isTerminal = (): boolean => true;
