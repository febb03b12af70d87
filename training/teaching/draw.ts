import { numberWords } from "../../runtime/number_words.ts";
import { type Noise, roughen } from "../tasks/noise.ts";
import { type Request, Unusable } from "../tasks/request.ts";
import type { Scene } from "../tasks/scene.ts";
import { fill, inQuotes } from "../tasks/variables.ts";
import { expandWording, type Frame } from "../tasks/wordings.ts";
import type { Term } from "../traces/plan.ts";
import type { Lesson, LessonFile, Wording } from "./lesson_file.ts";

const WRAPPER_TRIES = 50;
const OPEN_QUOTE = /(?:^|\P{L})['‘]$|["“`]$/u;

export function frameOf({ nodes }: Wording, { random, wordings }: Scene): Frame {
  return expandWording(nodes, { parts: [], flags: new Set() }, random, wordings);
}

export function placeholdersOf({ parts }: Frame): Set<string> {
  return new Set(parts.flatMap((part) => typeof part === "string" ? [] : part.variable));
}

/** A number's digits, as its slot holds them. Any other sample is its own value. */
function valueOf(sample: string): string {
  const [spelled] = numberWords(sample);
  if (spelled?.start === 0 && spelled.end === sample.length) return spelled.digits;
  return /^-?[\d,]*\.?\d+$/.test(sample) ? sample.replaceAll(",", "") : sample;
}

/** One task in the making: its text, and what its placeholders stand for. */
export class Draft {
  text = "";
  readonly terms = new Map<string, Term>();
  /** The part that names a file to save the result to, if one does. */
  saving?: Request;
  readonly #noise: Noise;

  constructor(private readonly file: LessonFile, readonly scene: Scene, noisy: boolean) {
    const chance = (probability: number): number => Number(noisy && scene.random.chance(probability));
    this.#noise = { typos: 0.12 * chance(0.15), strangers: 0.12 * chance(0.5) };
    Object.assign(scene.files, file.files);
  }

  word(wording: Wording): this {
    const frame = frameOf(wording, this.scene);
    const typed = new Map<string, string>();
    for (const name of placeholdersOf(frame)) {
      const spelled = this.#sample(name) ?? this.#choice(name);
      if (spelled !== undefined) typed.set(name, spelled);
    }
    const { values, lists } = this.#write(frame, typed, this.#noise);
    for (const [name, named] of Object.entries(values)) this.terms.set(name, { named, orWords: true });
    if (lists.files) this.terms.set("files", { files: lists.files });
    return this;
  }

  /** Puts one of the lesson's wordings inside a line of a built-in rule, such as `save`. */
  wrap(rule: string, lesson: Lesson): this {
    const { random, wordings } = this.scene;
    for (let tries = 0; tries < WRAPPER_TRIES; tries++) {
      const frame = wordings.expand(rule, random);
      const form = (["np", "say"] as const).find((form) => placeholdersOf(frame).has(form));
      if (!form || lesson[form].length === 0) continue;
      const inner = this.word(random.pick(lesson[form])).text.replace(/[.?!]$/, "");
      if (this.saving) throw new Unusable("saved twice");
      // A dropped word could turn "don't overwrite" or "and email it" into another request.
      this.#write(frame, new Map([[form, inner]]), { ...this.#noise, strangers: 0 });
      return this;
    }
    throw new Unusable(`no line of ${rule} fits the lesson`);
  }

  /** Adds chat before and after, and an end mark. */
  dress(): this {
    const { random, wordings } = this.scene;
    const sentences = [this.text];
    for (const side of ["before", "after"].filter(() => random.chance(0.2))) {
      this.#write(wordings.expand(side, random), new Map(), this.#noise);
      sentences.splice(side === "before" ? 0 : sentences.length, 0, this.text);
    }
    this.text =
      sentences.reduce((text, next) =>
        text + (/^[,.;:]/.test(next) ? "" : /[,.;:!?-]$/.test(text) ? " " : random.pick([", ", ". ", " - "])) + next
      ).replace(/[.?]$/, "") + random.pick(["", "", ".", "?"]);
    return this;
  }

  #sample(name: string): string | undefined {
    const { random, wordings } = this.scene;
    const samples = this.file.samples.get(name);
    if (!samples) return undefined;
    const sample = random.pick(samples).replace(/^<words\.(\w+)>$/, (_, list) => wordings.word(list, random));
    const named = valueOf(sample);
    this.terms.set(name, { named, orWords: true });
    return /\p{L}/u.test(named) && random.chance(0.3) ? inQuotes(sample, this.scene) : sample;
  }

  #choice(name: string): string | undefined {
    const choices = this.file.choices.get(name);
    if (!choices) return undefined;
    const [choice, wording] = this.scene.random.pick([...choices]);
    this.terms.set(name, choice);
    return frameOf(wording, this.scene).parts.filter((part) => typeof part === "string").join("");
  }

  /** The built-in grammar fills the placeholders that `given` lacks. */
  #write(frame: Frame, given: ReadonlyMap<string, string>, noise: Noise): Request {
    const { parts, flags } = frame;
    const request: Request = { rule: "read", flags, values: {}, lists: {}, parts: {}, namesColumn: false };
    const typed = new Map([...given, ...fill(request, placeholdersOf(frame).difference(given), "", this.scene)]);
    if (request.values.dest) this.saving = request;
    this.text = parts.reduce<string>((text, part) => {
      if (typeof part === "string") return text + roughen(part, noise, this.scene);
      const spelled = typed.get(part.variable)!;
      return text + (OPEN_QUOTE.test(text) ? spelled.replace(/^["'“`](.*)["'”`]$/, "$1") : spelled);
    }, "").replace(/\s+/g, " ").trim();
    return request;
  }
}
