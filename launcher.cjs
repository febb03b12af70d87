#!/usr/bin/env node
// The `bough` command of an npm install: starts main.ts on the `deno` package's binary, with the flags of `deno task bough`.
// `deno` is an optional dependency because Deno installs a plain one too, and `deno task` would then run that copy.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");
const process = require("node:process");
const { runInstall } = require("deno/install_api.cjs");
const { tasks } = require("./deno.json");

const project = ["--config", join(__dirname, "deno.json"), join(__dirname, "main.ts")];
const given = process.argv.slice(2);
const args = given[0] === "--fetch-packages"
  ? ["cache", "--quiet", ...project]
  : ["run", ...tasks.bough.match(/--\S+/g), ...project, ...given];

const child = spawn(runInstall(), args, { stdio: "inherit", env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" } });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
