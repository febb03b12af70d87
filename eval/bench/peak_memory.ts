// Preloaded into a measured process, as Deno does not tell a parent what its child used.
import { resourceUsage } from "node:process";

addEventListener("unload", () => {
  Deno.stderr.writeSync(new TextEncoder().encode(`\npeak KB ${resourceUsage().maxRSS}\n`));
});
