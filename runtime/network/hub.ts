import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { downloadFile, fileDownloadInfo, type FileDownloadInfoOutput, HubApiError } from "@huggingface/hub";
import { ModelFileError, reasonOf } from "./errors.ts";
import { FILES } from "./files.ts";
import { readShape } from "./folder.ts";

export const DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M";

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

export interface DownloadProgress {
  readonly file: string;
  readonly bytes: number;
  readonly total: number;
}

export interface FetchOptions {
  /** Where downloads are kept. Defaults to `bough` in the Hugging Face cache. */
  readonly cache?: string;
  readonly onProgress?: (progress: DownloadProgress) => void;
  readonly signal?: AbortSignal;
  readonly fetch?: typeof fetch;
}

function defaultCache(): string {
  const caches = Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache");
  return join(Deno.env.get("HF_HOME") ?? join(caches, "huggingface"), "bough");
}

/** The folder of a Llama-family model: the one given, or a hub model's, which is downloaded once. */
export async function fetchModel(nameOrFolder: string, options: FetchOptions = {}): Promise<string> {
  if (existsSync(nameOrFolder)) {
    await readShape(nameOrFolder);
    return nameOrFolder;
  }
  if (!HUB_NAME.test(nameOrFolder)) {
    throw new ModelFileError(`"${nameOrFolder}" is neither a folder nor a hub model's name, such as ${DEFAULT_BASE}`);
  }
  const folder = join(options.cache ?? defaultCache(), nameOrFolder);
  await download(nameOrFolder, FILES.config, folder, options);
  // An unsupported architecture is refused before its weights are fetched.
  await readShape(folder);
  for (const file of [FILES.tokenizer, FILES.tokenizerConfig, FILES.weights]) {
    await download(nameOrFolder, file, folder, options);
  }
  return folder;
}

type Source = Parameters<typeof fileDownloadInfo>[0] & { fetch: typeof fetch };

/** A file's size and address, and its checksum where the hub gives one, as it does for large files. */
async function describe(source: Source): Promise<{ info: FileDownloadInfoOutput | null; sha256?: string }> {
  let sha256: string | undefined;
  const probe: typeof fetch = async (input, init) => {
    const response = await source.fetch(input, init);
    if (!response.ok) return response;
    const headers = new Headers(response.headers);
    // The library asks for the first byte. Some mirrors leave the tag out of such a reply, and give it for HEAD.
    if (!headers.has("ETag") && !headers.has("X-Linked-ETag")) {
      const head = await source.fetch(input, { method: "HEAD", headers: { "Accept-Encoding": "identity" } });
      headers.set("ETag", head.headers.get("ETag") ?? "");
    }
    // After a redirect the plain tag is the storage server's own, which is not a SHA-256.
    const tag = headers.get("X-Linked-ETag") ?? (response.redirected ? null : headers.get("ETag"));
    sha256 = tag?.match(/\b[0-9a-f]{64}\b/)?.[0];
    await response.body?.cancel();
    return new Response(null, { status: response.status, headers });
  };
  return { info: await fileDownloadInfo({ ...source, fetch: probe }), sha256 };
}

/** A file gets its name only once it is whole and checked, so whatever the cache holds can be trusted. */
async function download(repo: string, file: string, folder: string, options: FetchOptions): Promise<void> {
  const { onProgress, signal, fetch: send = fetch } = options;
  const path = join(folder, file);
  if (existsSync(path)) return;
  const partial = `${path}.${Deno.pid}.part`;
  const source: Source = {
    repo,
    path: file,
    hubUrl: Deno.env.get("HF_ENDPOINT"),
    accessToken: Deno.env.get("HF_TOKEN"),
    fetch: (input, init) => send(input, { ...init, signal }),
  };
  try {
    const { info, sha256 } = await describe(source);
    const blob = info && await downloadFile({ ...source, downloadInfo: info });
    if (!info || !blob) throw new Error("the model has no such file");
    await Deno.mkdir(folder, { recursive: true });
    const hash = createHash("sha256");
    let bytes = 0;
    const counted = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        hash.update(chunk);
        bytes += chunk.length;
        onProgress?.({ file, bytes, total: info.size });
        controller.enqueue(chunk);
      },
    });
    await Deno.writeFile(partial, blob.stream().pipeThrough(counted));
    if (bytes !== info.size) throw new Error(`the download is damaged: ${bytes} of ${info.size} bytes came; try again`);
    if (sha256 && sha256 !== hash.digest("hex")) {
      throw new Error("the download is damaged: its checksum does not match; try again");
    }
    await Deno.rename(partial, path);
  } catch (cause) {
    if (existsSync(partial)) await Deno.remove(partial);
    signal?.throwIfAborted();
    const refused = cause instanceof HubApiError && [401, 403, 404].includes(cause.statusCode);
    const reason = refused ? "the hub has no such model, or it needs a token in HF_TOKEN" : reasonOf(cause);
    throw new ModelFileError(`Cannot download ${file} of ${repo}: ${reason}`, { cause });
  }
}
