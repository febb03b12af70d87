import { join } from "node:path";

/** The example whose roles the embedded model is taught, beside the built-in ones. */
export const FACTORING_FOLDER: string = join(import.meta.dirname!, "../examples/factoring");
