import { existsSync } from "node:fs";
import { join } from "node:path";
import { calibrateModel } from "../../eval/calibration.ts";
import { checkUp } from "../../eval/check_up.ts";
import { homeFolder } from "../../runtime/config.ts";
import { UsageError } from "../../runtime/faults.ts";
import { trainModel } from "../../training/mod.ts";
import { giveUp } from "../grants.ts";
import { type Args, atMost, type Options } from "../options.ts";
import { modelFolder } from "../plain/download.ts";
import { print } from "../plain/output.ts";
import { bar, ProgressLines } from "../plain/progress.ts";
import { summaryText, trainingLines } from "../plain/training_view.ts";
import { treeText } from "../plain/tree.ts";
import { safeLine } from "../safe_text.ts";
import { onStopSignal } from "../signals.ts";

export const usage = `train [flags]

Trains a model on the CPU, for --model PATH. Ctrl-C saves, and the same command with --resume goes on. The folder
also gets log.csv, with the losses.`;

export const examples = [
  "bough train --minutes 10 --out my-model",
  "bough train --minutes 10 --out my-model --resume",
  "bough train --embeddings HuggingFaceTB/SmolLM2-135M --minutes 60 --out my-model",
];

export const options = {
  minutes: { value: "N", kind: "number", help: "How long to train (default: 10)" },
  out: { value: "DIR", kind: "path", help: "Where the model goes (default: models/trained in BOUGH_HOME)" },
  resume: { help: "Go on from the checkpoint in that folder" },
  overwrite: { help: "Replace a model that is already there" },
  seed: { value: "N", kind: "count", help: "For the traces and the first weights (default: 1)" },
  traces: { value: "N", kind: "count", help: "How many traces to make (default: as many as the time can use)" },
  data: { value: "DIR", kind: "path", help: "Train on what bough data wrote there instead" },
  threads: { value: "N", kind: "count", help: "Cores to train on (default: all)" },
  from: { value: "MODEL", help: "Go on from embedded, or from a model's folder" },
  embeddings: { value: "NAME", help: "Start the word embeddings from this pretrained model (default: embedded)" },
} as const satisfies Options;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  atMost(0, words);
  const { minutes = 10, seed = 1, out = join(homeFolder(), "models", "trained"), resume, traces, data, threads } =
    flags;
  if (flags.from && flags.embeddings) throw new UsageError("Give --from or --embeddings, not both.");
  if (traces === 0) throw new UsageError("--traces must be at least 1.");
  if (!resume && !flags.overwrite && existsSync(join(out, "config.json"))) {
    throw new UsageError(`${out} already holds a model. Give --resume, --overwrite, or another --out.`);
  }
  const [from, embeddings] = [
    flags.from && await modelFolder(flags.from),
    flags.embeddings && await modelFolder(flags.embeddings),
  ];
  giveUp(["net"]);

  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  using progress = new ProgressLines();
  const linesFor = trainingLines();
  const summary = await trainModel({
    ...{ minutes, seed, out, resume, traces, data, threads, from, embeddings },
    signal: stop.signal,
    onTraces: (fraction) => progress.show(() => [`making traces ${bar(fraction)}`]),
    onProgress: (report) => progress.show(linesFor(report)),
    async onEvaluate(folder, step): Promise<void> {
      const { right, tasks, demo } = await checkUp(folder);
      progress.clear();
      print(`Step ${step}: ${right} of ${tasks} held-out tasks right.\n${treeText(demo)}\n`);
    },
  });
  progress.clear();
  if (!summary?.finished) {
    print(
      summary ? `Stopped and saved after ${summaryText(summary)}. Add --resume to go on.` : "Stopped before training.",
    );
    return 130;
  }
  const { move } = await calibrateModel(out);
  print(`${summaryText(summary)}. It declines below a confidence of ${move}.\nUse it with --model ${safeLine(out)}`);
  return 0;
}
