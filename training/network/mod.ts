export { type Model, readMetadata, readModel, writeModel } from "../../runtime/network/folder.ts";
export type { Example } from "./batches.ts";
export { createModel, type CreateOptions, type Vocabulary } from "./create_model.ts";
export { ExportError, exportModel } from "./export/mod.ts";
export type { Rates } from "./learner.ts";
export { DEFAULT_RATES, type Progress, type Summary, type TrainOptions } from "./options.ts";
export { train } from "./train.ts";
export { addedTokens, deriveVocabulary, roundedSize } from "./vocabulary.ts";
