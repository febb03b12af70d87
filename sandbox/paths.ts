// Paths inside the sandbox are relative, with forward slashes. The folder itself is "".

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The folders that hold a path, innermost first, without the top one. */
export function foldersAbove(path: string): string[] {
  const parent = parentOf(path);
  return parent === "" ? [] : [parent, ...foldersAbove(parent)];
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function childOf(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** `notes/a.txt` gives `notes/a` and `.txt`. */
export function splitExtension(path: string): [stem: string, extension: string] {
  const extension = /(?<=[^/])\.[^./]*$/.exec(path)?.[0] ?? "";
  return [path.slice(0, path.length - extension.length), extension];
}

export function isPattern(path: string): boolean {
  return /[*?]|\[.+\]|\{.*,.*\}/.test(path);
}

/** `week2` before `Week10`, whatever the locale. Sort keys are several times faster here than `Intl.Collator`. */
export function inNaturalOrder(paths: readonly string[]): string[] {
  const compare = (a: string, b: string): number => a < b ? -1 : a > b ? 1 : 0;
  return paths.map((path) => ({ path, key: sortKey(path) }))
    .sort((a, b) => compare(a.key, b.key) || compare(a.path, b.path))
    .map(({ path }) => path);
}

function sortKey(path: string): string {
  return path.toLowerCase().normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/0*(\d+)/g, (_, digits: string) => `0${String.fromCharCode(digits.length)}${digits}`)
    .replace(/[./]/g, (mark) => mark === "." ? "\u0001" : "\u0002");
}
