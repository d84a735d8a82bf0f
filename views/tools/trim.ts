// The MCP packages build every Zod schema of the protocol as they load, which is most of a small view's start.

import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

/** A description copies its schema, and only JSON Schema shows it. */
const description = /\.describe\((?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)\)/g;

/** Removes the schemas' descriptions, and marks their construction as pure so that esbuild drops the unused ones. */
export const trimSchemas: Plugin = {
  name: "trim-schemas",
  setup(build) {
    build.onLoad({ filter: /@modelcontextprotocol.(ext-apps|core).dist.*js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      const zod = source.match(/import ?\* ?as (\w+) from ?"zod/)?.[1];
      const schemaConstruction = new RegExp(String.raw`(?<![\w$.])(?=${zod}\.\w+\(|[\w$]+\.(optional|extend)\()`, "g");
      // A host may send any subset of the style variables, but Zod 4.7's record requires every key of a union.
      const lenient = source.replaceAll(`${zod}.record(`, `${zod}.partialRecord(`);
      return { contents: lenient.replace(description, "").replace(schemaConstruction, "/* @__PURE__ */") };
    });
  },
};
