// Keeps views/dist, and the open pages, up to date with the views' source.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type BuildContext, type BuildFailure, context, formatMessages, type Plugin } from "esbuild";
import { assembleOutput, findEntries, getBuildOptions } from "../compile.ts";
import { broadcast, reportError } from "./proxy.ts";

const contexts = new Map<string, Promise<BuildContext<ReturnType<typeof getBuildOptions>>>>();
const compiled = new Map<string, string>();
let lastRead = "";

/** Returns undefined, and reports the errors, if the source does not compile. */
async function compile(step: string, entry: string, plugins: Plugin[] = []) {
  const options = getBuildOptions(entry);
  options.plugins.push(...plugins);
  const builder = contexts.get(step) ?? context({ ...options, logLevel: "silent" });
  contexts.set(step, builder);
  try {
    const file = assembleOutput(await (await builder).rebuild());
    reportError(step);
    return file;
  } catch (error) {
    // Without `errors`, esbuild itself has stopped, as on Ctrl-C, and can format nothing.
    const { errors } = error as Partial<BuildFailure>;
    reportError(step, errors ? (await formatMessages(errors, { kind: "error" })).join("").trim() : String(error));
  }
}

/** Compiles the views that these directories affect. Returns the names that changed, and whether all compiled. */
export async function compileViews(directories: string[]) {
  const entries = findEntries();
  for (const step of contexts.keys()) if (!entries.has(step) && step !== livePage.name) reportError(step);
  const shared = directories.some((directory) => !entries.has(directory));
  const affected = [...entries].filter(([, entry]) => shared || directories.some((at) => entry.startsWith(`${at}/`)));
  // One at a time, and first the one that is likely on screen.
  affected.sort(([a], [b]) => Number(b === lastRead) - Number(a === lastRead));
  const changed: string[] = [];
  let ok = true;
  for (const [name, entry] of affected) {
    const file = await compile(name, entry);
    if (!file) ok = false;
    if (!file || file.text === compiled.get(name)) continue;
    compiled.set(name, file.text);
    broadcast("view", { name, html: file.text });
    writeFileSync(`dist/${name}.${file.extension}`, file.text);
    changed.push(name);
  }
  return { changed, ok };
}

export function readView(name: string) {
  lastRead = name;
  return compiled.get(name);
}

const livePage: Plugin = {
  name: "live page",
  setup: (build) => build.onResolve({ filter: /\/latest\.ts$/ }, () => ({ path: resolve("tools/dev/page.ts") })),
};

let page = "The built-in host does not compile: see the terminal.";

/** The built-in host with page.ts in it. It is never written to views/dist, so no binary can have it. */
export async function getHostPage() {
  page = (await compile(livePage.name, "host/main.tsx", [livePage]))?.text ?? page;
  return page;
}
