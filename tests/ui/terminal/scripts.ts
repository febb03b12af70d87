import { call, giveUp, pointTo, type Script } from "../../../runtime/models/scripted.ts";
import { ask, handBack } from "../../runtime/loop/rig.ts";

/** Plans as the embedded model does. A files subagent whose file is named in `holds` waits for that promise. */
export function standardScripts(holds: Record<string, Promise<unknown>> = {}): Record<string, Script> {
  return {
    *agent({ task }) {
      const files = task.match(/[^\s,]+\.(txt|csv)/g) ?? [];
      if (/^(save|delete|read|total)/.test(task)) return handBack(yield ask("files", task));
      if (task.startsWith("copy")) return handBack(yield ask("files", "copy", { each: files }));
      if (files.length === 0) return handBack(yield ask("math", task));
      const [parts] = yield ask("files", "sum", { each: files });
      if ("fault" in parts) return giveUp("It failed");
      return handBack(yield ask("math", "sum(r1)", { inputs: { r1: pointTo(parts) } }));
    },
    async *files({ task, onText }) {
      const [verb, text] = task.split(" ");
      const path = task.match(/[^\s,"]+\.(txt|csv)/)![0];
      if (path in holds) onText(`Looking at ${path}`);
      await holds[path];
      if (verb === "read") return handBack(yield call("read", { path }));
      if (verb === "delete") return handBack(yield call("delete", { path: text }));
      if (verb === "copy") return handBack(yield call("copy", { path, to: `copy-${path}` }));
      if (verb === "save") {
        return handBack(yield call("write", { path, content: `${text}\n`, overwrite: task.includes("overwrite") }));
      }
      const column = task.match(/the (\w+) column/)?.[1];
      return handBack(yield call("query", { of: path, stat: "sum", ...column && { column } }));
    },
    *math({ task, inputs }) {
      const pointers = Object.fromEntries(Object.entries(inputs).map(([name, { id }]) => [name, { ref: id }]));
      return handBack(yield call("calc", { expression: task.replace(/^what is |\?$/g, ""), inputs: pointers }));
    },
  };
}
