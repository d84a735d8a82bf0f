// Compiles each view into one HTML file in dist/. Name views as arguments to build only those.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { assembleOutput, describePackage, findEntries, getBuildOptions } from "./compile.ts";

const entries = findEntries();

/** Compiles one view, and returns the directories of the packages bundled into it. */
async function compileView(name: string): Promise<string[]> {
  const entry = entries.get(name);
  if (!entry) throw new Error(`There is no view "${name}". The views are ${[...entries.keys()].join(", ")}.`);
  const { extension, text, packages } = assembleOutput(await build(getBuildOptions(entry)));
  writeFileSync(`dist/${name}.${extension}`, text);
  return packages;
}

function renderNotice(directory: string): string {
  const texts = readdirSync(directory, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|notice)/i.test(file.name))
    .map((file) => readFileSync(join(directory, file.name), "utf8").replaceAll("\r", "").trim());
  return [`===== ${describePackage(directory)} =====`, ...texts].join("\n\n");
}

const viewNames = process.argv.slice(2);
if (viewNames.length > 0) {
  await Promise.all(viewNames.map(compileView));
} else {
  mkdirSync("dist", { recursive: true });
  const packages = [...new Set((await Promise.all([...entries.keys()].map(compileView))).flat())].sort();
  for (const file of readdirSync("dist")) {
    if (!entries.has(file.replace(/\.\w+$/, ""))) rmSync(join("dist", file));
  }
  writeFileSync("dist/NOTICES.txt", `${packages.map(renderNotice).join("\n\n")}\n`);
}
