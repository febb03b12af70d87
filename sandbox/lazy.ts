/** Loads on first use, and once: a repeated `import()` is far slower than a kept promise. */
export function lazy<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => loading ??= load();
}
