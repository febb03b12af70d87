import { connect } from "../../../../runtime/models/hosted/mod.ts";
import { rig } from "../../loop/rig.ts";
import { type Api, mockProvider } from "./wire.ts";

export const KEY = "sk-test-0123456789";

/** A real provider Worker, its mock server, and sessions on them with the roles `agent` and `helper`. */
export async function stage(api: Api, stallSeconds = 30) {
  const server = mockProvider(api);
  const url = api === "ollama" ? server.url : `${server.url}/v1`;
  const model = await connect(`${api}:m`, { api, url, model: "m", key: KEY, keyVariable: "THE_KEY", stallSeconds });
  const session = (files: Record<string, string> = {}) =>
    rig({ scripts: { agent: [], helper: [] }, files, model: () => model });
  return {
    ...server,
    model,
    session,
    run: (task: string, files?: Record<string, string>) => session(files).run(task),
    async [Symbol.asyncDispose]() {
      await model.close();
      await server[Symbol.asyncDispose]();
    },
  };
}
