import { adaptTool, call, defineRole, finish, openBough, pointTo, rollout, scriptedModel } from "../../runtime/mod.ts";

const countWords = adaptTool<{ path: string }>("count_words", {
  description: "Counts the words of a file.",
  parameters: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
  run: async ({ path }, { files }) => (await files.read(path)).match(/\S+/g)?.length ?? 0,
});

const counter = defineRole({ name: "counter", description: "Counts words.", tools: ["count_words"], steps: 3 });

// A script keeps the example offline. Pass a model as an argument, such as ollama:qwen3, to let it decide instead.
const model = Deno.args[0] ?? scriptedModel({
  agent: [call("ask", { role: "counter", task: "count the words of poem.txt" }), ([asked]) => finish(pointTo(asked))],
  counter: [call("count_words", { path: "poem.txt" }), ([counted]) => finish(pointTo(counted))],
});

const files = { "poem.txt": "the bough bends and does not break" };
await using bough = await openBough({ model, files, roles: [counter], tools: [countWords] });

const task = bough.start("How many words are in poem.txt?");
const timer = setTimeout(() => task.cancel(), 60_000);
for await (const event of task.events) {
  if (event.type === "call_started") console.log(`${event.run} calls ${event.tool}`);
}
clearTimeout(timer);
console.log(rollout(await task.result));
