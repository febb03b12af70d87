#!/usr/bin/env node
// The `bough` command of an npm install: runs main.ts on the `deno` package's binary, with the flags of `deno task bough`.
//
// In package.json, `deno` is optional because Deno installs a plain dependency too, and `deno task` then runs that copy.
// Deno fetches the other packages at the first start. As dependencies they would run onnxruntime's install script, which
// downloads CUDA libraries; and npm cannot install a git URL globally if its package has an install script of its own.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");
const process = require("node:process");
const { tasks } = require("./deno.json");

function fail(error) {
  const [reason] = error.message.split("\n");
  console.error(`bough: Cannot start Deno: ${reason}. Install Bough again, with npm's optional dependencies.`);
  process.exit(2);
}

function denoBinary() {
  try {
    return require("deno/install_api.cjs").runInstall();
  } catch (error) {
    fail(error);
  }
}

const project = ["--config", join(__dirname, "deno.json"), join(__dirname, "main.ts")];
const args = ["run", ...tasks.bough.match(/--\S+/g), ...project, ...process.argv.slice(2)];
const child = spawn(denoBinary(), args, { stdio: "inherit", env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" } });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", fail);
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
