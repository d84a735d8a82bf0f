// Bundles a view into one HTML file. Importing this module changes the working directory to views/.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { BuildOptions, BuildResult, Metafile } from "esbuild";
import { trimSchemas } from "./trim.ts";

process.chdir(join(import.meta.dirname, ".."));

function listViews(directory: string): string[] {
  return readdirSync(directory)
    .filter((name) => existsSync(join(directory, name, "main.tsx")))
    .sort();
}

/** Returns each view's entry point, by the view's name. An app's additional view is named <app>.<directory>. */
export function findEntries(): Map<string, string> {
  const entries = new Map([
    ["sandbox", "host/sandbox.ts"],
    ["pages", "pages/pages.css"],
  ]);
  for (const app of listViews(".")) {
    entries.set(app, `${app}/main.tsx`);
    for (const name of listViews(app)) entries.set(`${app}.${name}`, `${app}/${name}/main.tsx`);
  }
  return entries;
}

export function getBuildOptions(entry: string) {
  return {
    entryPoints: [entry],
    outdir: "dist",
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    legalComments: "none", // NOTICES.txt has each licence whole
    define: { "process.env.NODE_ENV": '"production"' },
    // ext-apps logs each message, and the console would keep them all: for an upload, the whole file.
    pure: ["console.debug"],
    // Zod would try eval once as it loads, which hosts log as a violation of their policy.
    banner: { js: "globalThis.__zod_globalConfig={jitless:true};" },
    plugins: [trimSchemas],
    metafile: true,
    write: false,
  } satisfies BuildOptions;
}

/** Returns a build's single output file, and the directories of the packages bundled into it. */
export function assembleOutput({ outputFiles, metafile }: BuildResult<ReturnType<typeof getBuildOptions>>) {
  const output = (extension: string) => outputFiles.find((file) => file.path.endsWith(extension))?.text ?? "";
  if (!output(".js")) return { extension: "css", text: output(".css"), packages: [] };
  const packages = listBundledPackages(metafile);
  const credit = packages.map(describePackage).join(", ");
  const text = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Porthole</title>
${credit && `<!-- Includes ${credit}. Their licences: porthole licenses -->`}
<style>${output(".css")}</style>
</head>
<body>
<div id="root"></div>
<script>${output(".js").replaceAll("<!--", "\\x3C!--")}</script>
</body>
</html>
`;
  return { extension: "html", text, packages };
}

function listBundledPackages(metafile: Metafile): string[] {
  const directories = Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([path]) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  return [...new Set(directories)].sort();
}

export function describePackage(directory: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
  return `${name} ${version} (${license})`;
}
