import type { ComponentChildren } from "preact";
import { count } from "../shared/format.ts";
import type { Row } from "./tools.gen.ts";

const markup = /(<[/?!]?[\w:-]+|\/?>)|("[^"]*")|(\b\d+(?:\.\d+)?\b)/;
const markupKinds = [undefined, "json-key", "json-string", "json-number"];

/** Highlights tags, strings and numbers, which suits HTML, XML, scripts and logs alike. */
function highlightMarkup(text: string): ComponentChildren {
  return text.split(markup).map(
    (part, i) =>
      part && (
        <span key={i} class={markupKinds[i % markupKinds.length]}>
          {part}
        </span>
      ),
  );
}

/** The text of a row, with `find` marked. */
export function RowText({ row, find, hex }: { row: Row; find: string; hex: boolean }) {
  const { key = "", value, kind, comma, hidden } = row;
  const pattern = find ? new RegExp(`(${find.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i") : undefined;
  const text = key + value;
  const content = pattern?.test(text) ? (
    text.split(pattern).map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part))
  ) : (
    <>
      {key && <span class={hex ? "soft" : "json-key"}>{key}</span>}
      {kind || hex ? <span class={kind && `json-${kind}`}>{value}</span> : highlightMarkup(value)}
    </>
  );
  return (
    <>
      {" ".repeat(row.indent ?? 0)}
      {kind && <span class="twisty" aria-hidden="true" />}
      <span data-line={row.line} data-indent={row.indent ?? 0}>
        {content}
        {comma && ","}
      </span>
      {hidden && <span class="soft tally"> {count(hidden, kind === "array" ? "item" : "key")}</span>}
    </>
  );
}
