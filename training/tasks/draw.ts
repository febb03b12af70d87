import { canonicalFormula } from "./formulas.ts";
import { type Noise, retold, roughen } from "./noise.ts";
import { pointBack } from "./pointing_back.ts";
import { type Request, Unusable } from "./request.ts";
import type { Scene } from "./scene.ts";
import { fill, inQuotes } from "./variables.ts";
import { type Frame, withVariables } from "./wordings.ts";

export interface Draw {
  readonly request: Request;
  readonly text: string;
}

const NUMBERS = { calc: 8, stat: 14, table: 4, combine: 1 };
const RESULTS = {
  ...NUMBERS,
  grouped: 1.2,
  rows: 1,
  each: 0.3,
  compare: 0.7,
  read: 0.8,
  list: 1,
  find: 0.7,
  grep: 1,
  factor: 0.4,
};
const ACTIONS = { note: 9, copy: 5, move: 2.2, delete: 1.8, edit: 3.6 };
/** How often each rule starts a task. */
export const MIX = {
  calc: 9,
  story: 30,
  several: 0.8,
  stat: 17,
  table: 10,
  grouped: 2.5,
  rows: 3.5,
  each: 1,
  compare: 3.5,
  combine: 4.5,
  read: 5,
  list: 3.5,
  find: 3,
  grep: 2.2,
  factor: 3.8,
  step: 0.35,
  ...ACTIONS,
  decline: 8,
  show: 5,
  save: 13,
  round: 3,
  narrow: 1.2,
  both: 8,
  then: 5.5,
  follow_up: 1.5,
  impossible: 5,
};
const WRAPPERS = ["show", "save", "round", "narrow", "both", "then", "follow_up", "impossible"];
const PARTS = /^(?:np|say|request|save|copy|move)2?$/;
/** Parts that go without their verb, which the outer wording says once for both. */
const VERBLESS = /^(?:save|copy|move)/;
const SHORT_PART = 8;
const PART_TRIES = 30;
const RETOLD = 0.6;
const POINTS_BACK = 0.35;
const QUIET: Noise = { typos: 0, strangers: 0 };

/** Draws one task: a request of the rule, with chat round it and noise in it. */
export function drawTask(rule: string, scene: Scene, { noisy }: { noisy: boolean }): Draw {
  const { random } = scene;
  const noise = noisy ? { typos: random.chance(0.12) ? 0.12 : 0, strangers: random.chance(0.3) ? 0.08 : 0 } : QUIET;
  const name = WRAPPERS.includes(rule) ? rule : `${rule}.say`;
  const frame = scene.wordings.expand(name, random);
  const isRetold = noisy && rule === "story" && random.chance(RETOLD);
  const { request, text } = drawRequest(name, scene, noise, false, isRetold ? retold(frame, random) : frame);
  const bare = ["note", "text", "old", "new"].flatMap((name) => request.values[name] ?? []);
  const chat = (side: string): string => drawRequest(side, scene, noise, true).text;
  let task = text;
  if (random.chance(0.16) && !bare.some((value) => text.startsWith(value))) {
    task = joinSentences(chat("before"), task, scene);
  }
  if (request.values.note === undefined || !text.endsWith(request.values.note)) {
    if (random.chance(0.16)) task = joinSentences(task, chat("after"), scene);
    const asks = /^(?:wh|how|can|could|would|will|do|is|are)/i.test(task);
    if (/[^.?!]$/.test(task) && random.chance(0.5)) task += asks ? "?" : random.weighted({ ".": 10, "!": 1, "?": 1 });
    else if (random.chance(0.3)) task = task.replace(/[.?]$/, "");
  }
  if (noisy && random.chance(0.04) && !bare.some((value) => task.startsWith(value))) {
    task = `${scene.wordings.word(random.pick(["stem", "person"]), random)}${random.pick([", ", ": ", " - "])}${task}`;
  }
  if (noisy && random.chance(0.03)) strayName(task, scene);
  if (task.trim() === "") throw new Unusable("noise took its only word");
  return { request, text: task };
}

function joinSentences(first: string, second: string, { random }: Scene): string {
  if (/^[,.;:]/.test(second)) return first.replace(/[.?!]$/, "") + second;
  const gap = /[,.;:!?-]$/.test(first) ? " " : random.weighted({ ", ": 5, ". ": 6, " - ": 1.5, " ": 1.5, "; ": 0.4 });
  return first + gap + second;
}

/** A file or folder that happens to be named like one of the task's plain words. */
function strayName(task: string, scene: Scene): void {
  const word = scene.random.pick(task.match(/(?<!\S)[a-z]{4,}(?!\S)/g) ?? []);
  const isTaken = Object.keys(scene.files).some((name) => name.startsWith(word));
  if (word && !isTaken) scene.files[word + scene.random.pick([".txt", "/old.txt"])] = scene.numbers();
}

function drawRequest(
  name: string,
  scene: Scene,
  noise: Noise,
  isPart: boolean,
  frame: Frame = scene.wordings.expand(name, scene.random),
): Draw {
  let rule = name.split(".")[0];
  if (rule === "narrow") rule = narrow(frame, scene);
  const { parts, flags } = frame;
  const formula = frame.formula && canonicalFormula(frame.formula, withVariables(frame));
  const variables = new Set(parts.flatMap((part) => typeof part === "string" ? [] : [part.variable]));
  const request: Request = { rule, flags, formula, values: {}, lists: {}, parts: {}, namesColumn: false };
  const wording = parts.filter((part) => typeof part === "string").join("");
  const own = new Set([...variables].filter((variable) => !PARTS.test(variable) && variable !== "it"));
  const typed = fill(request, own, wording, scene);
  // Words that alone make a task destructive or impossible are never dropped.
  const isDelicate = flags.has("overwrite") ||
    ["delete", "move", "edit", "decline", "impossible", "show"].includes(rule);
  const ownNoise = isDelicate ? { ...noise, strangers: 0 } : noise;
  const text = parts.map((part, index) => {
    if (typeof part === "string") return roughen(part, ownNoise, scene);
    const { variable } = part;
    if (variable === "it") return scene.random.pick(["it", "that", "the result", "the answer", "that number"]);
    if (PARTS.test(variable)) {
      const drawn = drawPart(variable, request, scene, noise);
      request.parts[variable] = drawn.request;
      return index < parts.length - 1 ? drawn.text.replace(/[.?!]$/, "") : drawn.text;
    }
    const value = request.values[variable];
    const before = parts.slice(0, index).findLast((other) => other !== "");
    if (typeof before === "string" && /(?:^|[^\p{L}])['‘]$|["“`*./]$/u.test(before)) {
      return value ?? typed.get(variable);
    }
    return variable === "note" && isPart ? inQuotes(value, scene) : typed.get(variable);
  }).join("");
  return { request, text: text.replace(/ {2,}/g, " ").replace(/ ([,.?!])(?= |$)/g, "$1").trim() };
}

/** A filter that is added afterwards belongs to the request itself, so the two share one frame. */
function narrow(frame: Frame, { random, wordings }: Scene): string {
  const rule = random.weighted({ table: 6, stat: 3, grouped: 1 });
  const inner = wordings.expand(`${rule}.say`, random);
  const at = frame.parts.findIndex((part) => typeof part !== "string" && part.variable === "say");
  if (at < 0) throw new Unusable("narrow without $say");
  frame.parts.splice(at, 1, ...inner.parts);
  for (const flag of inner.flags) frame.flags.add(flag);
  return rule;
}

function drawPart(variable: string, outer: Request, scene: Scene, noise: Noise): Draw {
  const { random } = scene;
  const [verb] = VERBLESS.exec(variable) ?? [];
  if (verb) return drawRequest(`${verb}.rest`, scene, noise, true);
  const first = variable === "request2" ? outer.parts.request : undefined;
  const pointing = first && random.chance(POINTS_BACK) ? pointBack(first, scene) : undefined;
  if (pointing) {
    const drawn = drawRequest(pointing.rule, scene, noise, true, pointing.frame);
    drawn.request.values.file = first!.values.file;
    return drawn;
  }
  const isPhrase = variable.startsWith("np");
  const isNumber = outer.formula !== undefined || ["round", "both"].includes(outer.rule);
  const weights: Record<string, number> = variable.startsWith("request")
    ? { ...RESULTS, ...ACTIONS, read: 5, list: 2.5, save: 7 }
    : isNumber
    ? { ...NUMBERS, calc: outer.rule === "both" ? 30 : outer.rule === "combine" ? 0 : 8, combine: 0 }
    : { ...RESULTS, ...isPhrase ? { round: 0.5 } : { story: 2 } };
  const rule = random.weighted(weights);
  const name = rule === "save" ? rule : `${rule}.${isPhrase ? "np" : "say"}`;
  // People keep the parts of a double request short.
  const longest = ["both", "then"].includes(outer.rule) && random.chance(0.8) ? SHORT_PART : Infinity;
  for (let tries = 0; tries < PART_TRIES; tries++) {
    const frame = scene.wordings.expand(name, random);
    const words = withVariables(frame);
    const savesTwice = words.includes("$dest") && !variable.startsWith("request");
    if (!savesTwice && words.split(" ").length <= longest) return drawRequest(name, scene, noise, true, frame);
  }
  throw new Unusable("no part that fits");
}
