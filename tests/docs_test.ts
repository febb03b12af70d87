// Runs the commands of the manual, and follows its links.
//
// Each command in a ```sh block runs, in order, in a temporary folder for its page, and must exit with 0. One that ends
// in `# prints TEXT` must also print that; one that ends in `# fails with TEXT` must print that, and exit with 1. Put
// commands that need a network, a terminal or files that are not there in a fence without a label.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { BOUGH, outputOf, ROOT, workspace } from "./workspace.ts";

/** A block with one of these is left out whatever its label: it takes minutes, is a synopsis, or needs an earlier task. */
const NOT_RUN = [/\bbough (train|bench)\b/, /\[--/, /^bough undo/];
const FENCE = /^```(\w*)\n(.*?)^```$/gms;

const PAGES = ["", "docs"].flatMap((folder) =>
  readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(".md")).map((name) => join(folder, name))
);

function commandsOf(page: string) {
  return [...readFileSync(join(ROOT, page), "utf8").matchAll(FENCE)]
    .filter(([, label, block]) => label === "sh" && !NOT_RUN.some((pattern) => pattern.test(block)))
    .flatMap(([, , block]) => block.replaceAll("\\\n", "").split("\n"))
    .filter((line) => /^[^#]/.test(line));
}

function proseOf(file: string) {
  return readFileSync(file, "utf8").replace(FENCE, "");
}

/** As GitHub makes them from the headings. */
function anchorsOf(file: string) {
  return [...proseOf(file).matchAll(/^#+ (.*)/gm)]
    .map(([, heading]) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

for (const page of PAGES.filter((page) => commandsOf(page).length > 0)) {
  Deno.test(`the commands of ${page} work`, { ignore: Deno.build.os === "windows" }, async () => {
    using space = workspace();
    const bin = join(space.root, "bin");
    const words = BOUGH.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    mkdirSync(bin);
    writeFileSync(join(bin, "bough"), `#!/bin/sh\nexec ${words.join(" ")} "$@"`, { mode: 0o755 });
    symlinkSync(Deno.execPath(), join(bin, "deno"));
    // Enough of a clone for the examples.
    for (const name of ["examples", "runtime", "sandbox", "deno.json", "package.json"]) {
      symlinkSync(join(ROOT, name), join(space.dir, name));
    }
    const env = { ...space.env, PATH: bin + delimiter + Deno.env.get("PATH") };
    for (const command of commandsOf(page)) {
      const [, verb, text = ""] = / # (prints|fails with) (.*)/.exec(command) ?? [];
      const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
      const args = ["-o", "pipefail", "-c", command];
      const { code, out, err } = await outputOf(
        new Deno.Command("bash", { args, cwd: space.dir, env, ...streams }).spawn(),
      );
      assert.ok(code === (verb === "fails with" ? 1 : 0) && out.includes(text), `${command}\n${code}\n${out}${err}`);
    }
  });
}

Deno.test("the manual has commands to run", () => {
  assert.ok(PAGES.flatMap(commandsOf).length >= 8);
});

Deno.test("every relative link leads to a file, and to a heading if it names one", () => {
  const links = PAGES.flatMap((page) =>
    [...proseOf(join(ROOT, page)).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, target]) => ({ page, target }))
  );
  const broken = links.filter(({ page, target }) => {
    const [path, anchor] = target.split("#");
    const file = path === "" ? join(ROOT, page) : join(ROOT, dirname(page), path);
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  assert.ok(links.length > 50);
  assert.deepEqual(broken, []);
});
