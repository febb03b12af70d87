import { existsSync } from "node:fs";
import { join } from "node:path";
import { calibrateModel } from "../../eval/calibration.ts";
import { checkUp } from "../../eval/check_up.ts";
import { configFolder, homeFolder } from "../../runtime/config.ts";
import { UsageError } from "../../runtime/faults.ts";
import { trainModel } from "../../training/mod.ts";
import { giveUp } from "../grants.ts";
import { type Args, type Options, SESSION_OPTIONS, wordsUpTo } from "../options.ts";
import { modelFolder } from "../plain/download.ts";
import { print } from "../plain/output.ts";
import { bar, ProgressLines } from "../plain/progress.ts";
import { summaryText, trainingLines } from "../plain/training_view.ts";
import { treeText } from "../plain/tree.ts";
import { safeLine, safeText } from "../safe_text.ts";
import { onStopSignal } from "../signals.ts";

export const usage = `train [flags]

Trains a model on the CPU, for --model PATH. Ctrl-C saves, and the same command with --resume goes on. The folder
also gets log.csv, with the losses.`;

export const examples = [
  "bough train --minutes 10 --out my-model",
  "bough train --minutes 10 --out my-model --resume",
  "bough train --embeddings HuggingFaceTB/SmolLM2-135M --minutes 60 --out my-model",
  "bough train --from embedded --teach lessons.yaml --agents .agents --minutes 5 --out my-model",
  "bough train --base HuggingFaceTB/SmolLM2-135M --text book.txt --minutes 30 --out my-model",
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
  teach: { value: "FILE", kind: "path", help: "Add these lessons to the model of --from (default: embedded)" },
  agents: { ...SESSION_OPTIONS.agents, help: "With --teach, the folder of the lessons' roles and tools" },
  base: { value: "NAME", help: "Fine-tune this pretrained model, from the hub or a folder, with LoRA" },
  text: { value: "FILE", kind: "path", help: "With --base, mix in this plain text" },
} as const satisfies Options;

/** A pretrained model takes minutes over its check-ups and calibration, so a shorter run goes without. */
const BRIEF_MINUTES = 10;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  wordsUpTo(0, words);
  const { minutes = 10, seed = 1, out = join(homeFolder(), "models", "trained"), resume, traces, data, threads } =
    flags;
  if ([flags.from, flags.embeddings, flags.base].filter(Boolean).length > 1) {
    throw new UsageError("Give only one of --from, --embeddings and --base.");
  }
  if (flags.teach && flags.embeddings) throw new UsageError("--teach needs a trained model: give --from or --base.");
  if (flags.agents && !flags.teach) throw new UsageError("--agents needs --teach.");
  if (flags.text && !flags.base) throw new UsageError("--text needs --base.");
  if (traces === 0) throw new UsageError("--traces must be at least 1.");
  if (!resume && !flags.overwrite && existsSync(join(out, "config.json"))) {
    throw new UsageError(`${out} already holds a model. Give --resume, --overwrite, or another --out.`);
  }
  const teach = flags.teach ? { file: flags.teach, agents: [configFolder(), ...flags.agents ?? []] } : undefined;
  const [from, embeddings, base] = [
    flags.from || teach && !flags.base ? await modelFolder(flags.from ?? "embedded") : undefined,
    flags.embeddings && await modelFolder(flags.embeddings),
    flags.base && await modelFolder(flags.base),
  ];
  giveUp(["net"]);

  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  using progress = new ProgressLines();
  const note = (text: string): void => (progress.clear(), print(safeText(text)));
  const linesFor = trainingLines();
  const isChecked = !base || minutes >= BRIEF_MINUTES;
  const summary = await trainModel({
    ...{ minutes, seed, out, resume, traces, data, threads, from, embeddings, base, teach, text: flags.text },
    signal: stop.signal,
    onTraces: (fraction) => progress.show(() => [`making traces ${bar(fraction)}`]),
    onNote: note,
    onProgress: (report) => progress.show(linesFor(report)),
    async onEvaluate(folder, step): Promise<void> {
      // Before its first step, a pretrained model would write until each task's budget ran out.
      if (!isChecked || base && step === 0) return;
      const { right, tasks, demo } = await checkUp(folder);
      if (teach) note(`Step ${step}: ${right} of ${tasks} built-in tasks right.`);
      else note(`Step ${step}: ${right} of ${tasks} held-out tasks right.\n${treeText(demo)}\n`);
    },
  });
  progress.clear();
  if (!summary?.finished) {
    print(
      summary ? `Stopped and saved after ${summaryText(summary)}. Add --resume to go on.` : "Stopped before training.",
    );
    return 130;
  }
  print(`${summaryText(summary)}.`);
  // A taught model keeps the thresholds of the one that it came from.
  if (isChecked && !(teach && from)) {
    const least = await calibrateModel(out, stop.signal);
    if (!least) {
      print(`Stopped. The model is saved in ${safeLine(out)}, but its confidence is not calibrated.`);
      return 130;
    }
    print(`It declines below a confidence of ${least.move}, or ${least.formula} for a formula of its own.`);
  }
  print(`Use it with --model ${safeLine(out)}`);
  return 0;
}
