import { useMemo } from "preact/hooks";
import type { Line } from "./json.ts";

/** About how much text an inline card shows. */
const previewLimits = { lines: 14, characters: 700 };

/** The start of `lines`, or undefined if all of them fit in the preview. */
export function truncateLines(lines: Line[]): Line[] | undefined {
  let remainingChars = previewLimits.characters;
  const kept: Line[] = [];
  for (const { depth, tokens } of lines) {
    if (kept.length === previewLimits.lines) return kept;
    const line: Line = { depth, tokens: [] };
    kept.push(line);
    for (const token of tokens) {
      line.tokens.push(
        token.text.length > remainingChars ? { ...token, text: `${token.text.slice(0, remainingChars)}…` } : token,
      );
      remainingChars -= token.text.length;
      if (remainingChars < 0) return kept;
    }
  }
  return undefined;
}

const linesPerBlock = 200; // the browser lays out only the visible blocks

export function Code({ lines }: { lines: Line[] }) {
  const blocks = useMemo(
    () =>
      Array.from({ length: Math.ceil(lines.length / linesPerBlock) }, (_, block) => (
        <div key={block} class={block > 0 ? "later" : undefined}>
          {lines.slice(block * linesPerBlock, (block + 1) * linesPerBlock).map(({ depth, tokens }, row) => (
            <div key={row} class="line" style={depth > 0 ? { "--indent": `${depth * 2 + 2}ch` } : undefined}>
              {"  ".repeat(depth)}
              {tokens.map(({ kind, text }, i) =>
                kind ? (
                  <span key={i} class={`json-${kind}`}>
                    {text}
                  </span>
                ) : (
                  text
                ),
              )}
            </div>
          ))}
        </div>
      )),
    [lines],
  );
  return <div class="code mono">{blocks}</div>;
}
