// Queries, forms, multipart bodies and Basic credentials, parsed and serialized. The text is the only state, and
// unedited parts keep their bytes.

import { toArray } from "./bytes.ts";
import type { Header } from "./tools.gen.ts";

export type Pair = { name: string; value?: string };

/** Rows to show, and the whole text after each kind of edit. */
export type Rows<Row, Text> = {
  rows: Row[];
  edit(index: number, parts: Partial<Row>): Text;
  remove(index: number): Text;
  insert(index: number, parts: Partial<Row>): Text;
};

/** Edits `items`, each of which `read` turns into a row and `write` changes. */
function createRows<Item, Row, Text>(
  items: Item[],
  blank: Item,
  read: (item: Item) => Row,
  write: (item: Item, parts: Partial<Row>) => Item,
  join: (items: Item[]) => Text,
): Rows<Row, Text> {
  return {
    rows: items.map(read),
    edit: (index, parts) => join(items.map((item, i) => (i === index ? write(item, parts) : item))),
    remove: (index) => join(items.filter((_, i) => i !== index)),
    insert: (index, parts) => join(items.toSpliced(index, 0, write(blank, parts))),
  };
}

const identity = <T>(value: T) => value;

export const headerRows = (headers: Header[]): Rows<Pair, Header[]> =>
  createRows<Header, Pair, Header[]>(
    headers,
    { name: "" },
    identity,
    (header, parts) => ({ ...header, ...parts }),
    identity,
  );

const hasName = (name: string) => (header: Header) => header.name.trim().toLowerCase() === name.toLowerCase();

export const getHeaderValue = (headers: Header[], name: string) =>
  headers.find(hasName(name))?.value?.trimStart() ?? "";

/** Sets the first header of that name in place, or adds one. No value removes it. */
export function withHeader(headers: Header[], name: string, value?: string): Header[] {
  const index = headers.findIndex(hasName(name));
  if (value === undefined) return headerRows(headers).remove(index);
  return index < 0 ? [...headers, { name, value }] : headerRows(headers).edit(index, { value });
}

function cut(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}

const decode = (raw = "") => new URLSearchParams(`v=${raw}`).get("v") ?? "";

/** Edits a=1&b=2. */
export function pairRows(text: string, finish: (text: string) => string = identity): Rows<Pair, string> {
  return createRows<[string, string?], Pair, string>(
    text ? text.split("&").map((pair) => cut(pair, "=")) : [],
    ["", ""],
    ([name, value]) => ({ name: decode(name), value: decode(value) }),
    ([name, value], parts) => [
      parts.name === undefined ? name : encodeURIComponent(parts.name),
      parts.value === undefined ? value : encodeURIComponent(parts.value),
    ],
    (pairs) => finish(pairs.map(([name, value]) => (value === undefined ? name : `${name}=${value}`)).join("&")),
  );
}

export function queryRows(url: string): Rows<Pair, string> {
  const [address] = cut(url, "#");
  const [base, query = ""] = cut(address, "?");
  return pairRows(query, (query) => base + (query && `?${query}`) + url.slice(address.length));
}

export type Part = Pair & { type?: string };
export type Multipart = { contentType: string; body: string };

const partName = /(;\s*name=")([^"]*)/i;
const partType = /\r\ncontent-type: ?([^\r]*)/i;
const boundaryParameter = /(boundary="?)([^";]+)/i;
const newBoundary = () => `porthole-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;

export const emptyMultipart = (): Multipart => ({
  contentType: `multipart/form-data; boundary=${newBoundary()}`,
  body: "",
});

/** Edits a multipart body, unless rows cannot represent its structure. */
export function partRows({ contentType, body }: Multipart): Rows<Part, Multipart> | undefined {
  const boundary = contentType.match(boundaryParameter)?.[2];
  if (!boundary) return undefined;
  const [preamble, ...pieces] = body ? `\r\n${body}`.split(`\r\n--${boundary}`) : [];
  const end = pieces.pop() ?? "";
  const parts = pieces.map((piece) => cut(piece, "\r\n\r\n"));
  if (preamble || (body && !end.startsWith("--"))) return undefined;
  if (parts.some(([head, content]) => content === undefined || !partName.test(head))) return undefined;

  return createRows<[string, string?], Part, Multipart>(
    parts,
    ['\r\nContent-Disposition: form-data; name=""', ""],
    ([head, value]) => ({
      name: head.match(partName)?.[2]?.replaceAll("%22", '"') ?? "",
      value,
      type: head.match(partType)?.[1],
    }),
    ([head, content], { name, value = content, type }) => {
      if (name !== undefined) head = head.replace(partName, (_, prefix) => prefix + name.replaceAll('"', "%22"));
      if (type !== undefined) head = head.replace(partType, "") + (type && `\r\nContent-Type: ${type}`);
      return [head, value];
    },
    (parts) => {
      const nextBoundary = parts.some(([, content]) => content?.includes(`--${boundary}`)) ? newBoundary() : boundary;
      const text = parts.map(([head, content]) => `--${nextBoundary}${head}\r\n\r\n${content}\r\n`).join("");
      return {
        contentType: contentType.replace(boundaryParameter, (_, prefix) => prefix + nextBoundary),
        body: text && `${text}--${nextBoundary}${end || "--\r\n"}`,
      };
    },
  );
}

export function encodeBasic(user: string, password: string): string {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** Returns nothing for a stored credential, of which the card has only a placeholder. */
export function decodeBasic(token: string): [user: string, password?: string] | undefined {
  try {
    return cut(new TextDecoder().decode(toArray(atob(token))), ":");
  } catch {
    return undefined;
  }
}
