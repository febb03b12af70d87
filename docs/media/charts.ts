// `deno task charts FILE` draws the charts of embedded-model.md from what `bough eval --save FILE` wrote.
import { join } from "node:path";
import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { readReport } from "../../eval/summary.ts";

const HERE = import.meta.dirname!;
const VERDICTS = ["right", "declined", "wrong"] as const;
const { sets } = await readReport(Deno.args[0]);

async function draw(name: string, spec: TopLevelSpec): Promise<void> {
  const view = new View(parse(compile(spec).spec), { renderer: "none" });
  await Deno.writeTextFile(join(HERE, `${name}.svg`), await view.toSVG());
}

await draw("wordings", {
  width: 460,
  data: {
    values: sets.filter(({ name }) => name !== "long").flatMap((set) =>
      VERDICTS.map((verdict, order) => ({ set: set.name, verdict, order, share: set[verdict] / set.tasks }))
    ),
  },
  mark: "bar",
  encoding: {
    y: { field: "set", sort: null, title: null },
    x: { field: "share", type: "quantitative", axis: { format: "%" }, scale: { domain: [0, 1] }, title: null },
    color: {
      field: "verdict",
      scale: { domain: [...VERDICTS], range: ["#2a9d8f", "#c9ced6", "#d1495b"] },
      title: null,
    },
    order: { field: "order" },
  },
});

await draw("long-task", {
  width: 460,
  height: 220,
  data: {
    values: sets.find(({ name }) => name === "long")!.kinds.flatMap(({ name, mean }) => {
      const [files, way] = [parseInt(name), name.split(", ")[1]];
      const sizes = way === "subagents"
        ? { "the agent's own": mean.own, "all contexts": mean.total }
        : { "": mean.own };
      return Object.entries(sizes).map(([size, tokens]) => ({ files, tokens, line: size ? `${way}: ${size}` : way }));
    }),
  },
  mark: { type: "line", point: true },
  encoding: {
    x: { field: "files", type: "quantitative", scale: { type: "log", nice: false }, axis: { values: [4, 40, 1000] } },
    y: {
      field: "tokens",
      type: "quantitative",
      scale: { type: "log" },
      axis: { values: [10, 100, 1000, 10_000, 100_000] },
    },
    color: { field: "line", title: null, legend: { labelLimit: 0 } },
  },
});
