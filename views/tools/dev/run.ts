// `make dev`: serves Porthole, and rebuilds what a save affects.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { broadcast, reportError, startProxy } from "./proxy.ts";
import { binary, repository, restartServer, runCommand, stopAll, waitForServerPort } from "./server.ts";
import { compileViews, getHostPage, readView } from "./views.ts";
import { batchCalls, watchTree } from "./watch.ts";

function exitWithError(reason: string): never {
  console.error(`make dev ${reason}`);
  process.exit(1);
}

const dotEnv = join(repository, ".env");
const settings = { ...parseEnv(existsSync(dotEnv) ? readFileSync(dotEnv, "utf8") : ""), ...process.env };
if (settings.PORTHOLE_URL?.trim()) exitWithError("is for local mode only: unset PORTHOLE_URL");

const port = await startProxy(Number(settings.PORT || 3001), { getHostPage, view: readView, waitForServerPort }).catch(
  (error) =>
    exitWithError(`cannot listen (${error.message}): stop the program that has the port, or set PORT to another`),
);
process.env.PORT = String(port); // for the links in results
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopAll().then(() => process.exit()));
console.log(
  `Porthole rebuilds on save.\n  Open     http://localhost:${port}/\n  MCP URL  http://localhost:${port}/mcp`,
);

// Nothing on screen waits for the type check, so it has a low priority.
const checkTypes = batchCalls(async () => {
  reportError(
    "types",
    await runCommand("nice", ["node_modules/.bin/tsc", "--pretty", "false"], join(repository, "views")),
  );
});

const generate = batchCalls(async () => reportError("generate", await runCommand(binary, ["generate"])));

let serverUp = false;
const rebuildServer = batchCalls(async () => {
  await viewsBuilt; // The binary embeds the views, and a new app's may be on its way.
  const start = performance.now();
  serverUp = await restartServer();
  if (!serverUp) return;
  console.log(`Server started in ${((performance.now() - start) / 1000).toFixed(1)} s`);
  void generate();
});

const rebuildViews = batchCalls(async (directories) => {
  const { changed, ok } = await compileViews(directories);
  if (directories.includes("host") && changed.includes("host")) broadcast("reload", null);
  // The server itself serves these two, and cannot start while a view is missing.
  if (changed.some((name) => !serverUp || name === "sandbox" || name === "pages")) void rebuildServer();
  if (ok) void checkTypes();
  else reportError("types"); // tsc would report the same error
});

let viewsBuilt = rebuildViews("shared");
watchTree(repository, (path) => {
  const [top, directory] = path.split("/");
  if (/(_test\.go|\.test\.ts)$/.test(path)) return;
  if (top === "views") {
    if (/\.(tsx?|css|json)$/.test(path)) viewsBuilt = rebuildViews(directory);
  } else if (/\.(go|mod|sql|html|svg|ya?ml|csv|env)$/.test(path)) {
    void rebuildServer();
  }
});
