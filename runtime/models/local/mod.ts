import { join } from "node:path";
import * as v from "valibot";
import { readMetadata } from "../../network/folder.ts";
import { DeviceError, loadNetwork, ModelFileError, type NetworkOptions } from "../../network/mod.ts";
import { loadTokenizer } from "../../network/tokenizer.ts";
import { FaultError, UsageError } from "../../faults.ts";
import type { Brief, Context, Model } from "../model.ts";
import { type Confidence, LocalContext } from "./context.ts";
import { declineReason } from "./declining.ts";
import { Decoder, NetworkWriter } from "./decoder.ts";
import { Encoder } from "./encoder.ts";
import { Lessons } from "./lessons.ts";
import { readTask } from "./reading/mod.ts";
import { FORMULA_WORDS, REASONS, SPECIAL_SYMBOLS, TASK_WORDS } from "./symbols.ts";

export const EMBEDDED: string = join(import.meta.dirname!, "../../../weights");

export interface LocalModel extends Model {
  readonly decoder: Decoder;
  permissions(): Promise<Record<string, string>>;
  close(): Promise<void>;
}

export interface LocalOptions extends NetworkOptions {
  /** In place of the model's own thresholds. */
  readonly confidence?: Confidence;
  /** Makes each run's writer, for whoever wants to watch what it reads and chooses. */
  writer?(decoder: Decoder): NetworkWriter;
}

/** Loads a model's folder. A missing or damaged one is a `UsageError`. */
export async function loadLocalModel(folder: string, options: LocalOptions = {}): Promise<LocalModel> {
  const { confidence, writer = (decoder) => new NetworkWriter(decoder), ...networkOptions } = options;
  // The embedded model's passes are too short to gain from sharing them among threads.
  const loading = loadNetwork(folder, { threads: folder === EMBEDDED ? 1 : undefined, ...networkOptions });
  try {
    const [network, tokenizer, metadata] = await Promise.all([loading, loadTokenizer(folder), readMetadata(folder)]);
    const parsed = v.safeParse(Lessons, metadata);
    if (!parsed.success) throw new ModelFileError(`Cannot load ${folder}: bough.json: ${parsed.issues[0].message}`);
    const lessons = { ...parsed.output, ...confidence && { confidence } };
    const encoder = new Encoder(tokenizer, lessons.words.split(" "));
    const taught = [...lessons.roles ?? [], ...lessons.taskWords];
    const closed = [...SPECIAL_SYMBOLS, ...TASK_WORDS, ...FORMULA_WORDS, ...REASONS, ...taught];
    const tokens = [...new Set(closed.flatMap((symbol) => encoder.encode(symbol)))];
    const decoder = new Decoder(network, encoder, tokens, network.shape.context);
    return {
      name: folder === EMBEDDED ? "embedded" : folder,
      decoder,
      open: (brief) => open(brief, writer(decoder), lessons),
      permissions: () => network.permissions(),
      close: () => network.close(),
    };
  } catch (cause) {
    await loading.then((network) => network.close(), () => {});
    throw cause instanceof ModelFileError || cause instanceof DeviceError
      ? new UsageError(cause.message, { cause })
      : cause;
  }
}

async function open(brief: Brief, writer: NetworkWriter, { roles, confidence, taskWords }: Lessons): Promise<Context> {
  const { role, task } = brief;
  if (roles && !roles.includes(role.name)) {
    throw new FaultError("DeclinedError", declineReason("untaught", task, role.name));
  }
  const pieces = await readTask(brief);
  if (!pieces) throw new FaultError("DeclinedError", declineReason("long", task));
  return new LocalContext(brief, pieces, { writer, confidence, taskWords, roles: roles ?? [] });
}
