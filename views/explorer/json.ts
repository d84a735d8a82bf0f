// Lays JSON out token by token. No parsed value is used, so 2.50 and 9007199254740993 stay as written.

import { createScanner } from "jsonc-parser";

export type Token = { text: string; kind?: "key" | "string" | "number" | "word" };
export type Line = { depth: number; tokens: Token[] };

const maxIndent = 40;

function getTokenKind(text: string): Token["kind"] {
  if (text.startsWith('"')) return "string";
  if (/^-?\d/.test(text)) return "number";
  return /^(true|false|null)$/.test(text) ? "word" : undefined;
}

export function isJSON(source: string): boolean {
  try {
    JSON.parse(source);
    return true;
  } catch {
    return false;
  }
}

/** The lines of `source`, or undefined if it is not JSON. */
export function splitJSONLines(source: string): Line[] | undefined {
  if (!isJSON(source)) return undefined;
  const scanner = createScanner(source, false);
  const lines: Line[] = [];
  let tokens: Token[] = [];
  let depth = 0;
  let last: Token | undefined;
  while (scanner.getPosition() < source.length) {
    scanner.scan();
    const text = source.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (/^[ \t\r\n]+$/.test(text)) continue;
    const token: Token = { text, kind: getTokenKind(text) };

    const closes = text === "}" || text === "]";
    const opened = last?.text === "{" || last?.text === "[";
    if (closes) depth = Math.max(0, depth - 1);
    if (closes ? !opened : opened || last?.text === "," || depth === 0) {
      tokens = [];
      lines.push({ depth: Math.min(depth, maxIndent), tokens });
    }
    if (text === "{" || text === "[") depth++;
    if (text === ":" && last?.kind === "string") last.kind = "key";
    tokens.push(text === ":" ? { text: ": " } : token);
    last = token;
  }
  return lines;
}

export function splitPlainLines(source: string): Line[] {
  return source
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((text) => ({ depth: 0, tokens: [{ text }] }));
}

/** `source` indented, or undefined if it is not a JSON object or array. */
export function formatJSON(source: string): string | undefined {
  if (!/^\s*[[{]/.test(source)) return undefined;
  return splitJSONLines(source)
    ?.map(({ depth, tokens }) => "  ".repeat(depth) + tokens.map((token) => token.text).join(""))
    .join("\n");
}
