// The values in a JSON text, edited in place so that every other character stays as written.

import { getNodePath, type Node, parseTree } from "jsonc-parser";

/** A scalar or an empty container. `text` is a string's content if `type` is "string", and otherwise its source. */
export type Leaf = {
  path: string;
  type: "string" | "number" | "literal";
  text: string;
  offset: number;
  length: number;
};

/** What the user has typed, by the leaf's index. */
export type LeafEdits = ReadonlyMap<number, string>;

/** A text with more values and containers than this is edited and compared only as source. */
const maxNodes = 200;

/** Characters that a text input would hide or drop. A string with one is edited as source, with its escapes. */
const invisiblePattern = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}]/u;

export function isValidJSON(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Returns the leaves of `source` in order, or undefined if it is not valid JSON or its text exceeds `maxNodes`. */
export function listLeaves(source: string): Leaf[] | undefined {
  if (!isValidJSON(source) || source.replace(/"(?:[^"\\]|\\.)*"|[^,[{]/g, "").length > maxNodes) return undefined;
  function collectLeaves(node: Node): Leaf[] {
    const children = node.type === "property" ? node.children?.slice(1) : node.children;
    if (children?.length) return children.flatMap(collectLeaves);
    const { offset, length } = node;
    const isText = node.type === "string" && !invisiblePattern.test(node.value);
    const type = isText ? "string" : node.type === "number" ? "number" : "literal";
    return [
      {
        path: formatPath(node),
        type,
        text: isText ? node.value : source.slice(offset, offset + length),
        offset,
        length,
      },
    ];
  }
  return collectLeaves(parseTree(source) as Node);
}

/** Returns a path such as items.0.price. A key that could be mistaken for a path or an index is quoted. */
function formatPath(node: Node): string {
  const isPlain = (key: string | number) => typeof key === "number" || /^(?!\d+$)[\p{L}\p{N}_$@-]+$/u.test(key);
  const escapeInvisible = (text: string) => text.replace(/\p{Cf}/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);
  return getNodePath(node)
    .map((key) => (isPlain(key) ? key : escapeInvisible(JSON.stringify(key))))
    .join(".");
}

/** Returns why `text` cannot replace the leaf's text, or undefined if it can. */
export function validateLeaf({ type }: Leaf, text: string): string | undefined {
  if (type === "string") return undefined;
  if (type === "number") {
    return /^\s*[-\d]/.test(text) && isValidJSON(text)
      ? undefined
      : "takes a number such as 49.50, with no commas or units";
  }
  return isValidJSON(text) ? undefined : 'takes a JSON value such as true, false, null, 12 or "text"';
}

/** Returns `source` with the edited leaves replaced. */
export function applyLeafEdits(source: string, leaves: Leaf[], edits: LeafEdits): string {
  return leaves.reduceRight((result, { type, text, offset, length }, index) => {
    const edited = edits.get(index) ?? text;
    if (edited === text) return result;
    const replacement = type === "string" ? JSON.stringify(edited) : edited.trim();
    return result.slice(0, offset) + replacement + result.slice(offset + length);
  }, source);
}

/** Returns the source of each changed leaf, or undefined if anything but leaves differs or a text has no leaves. */
export function compareLeaves(before: string, after: string) {
  const oldLeaves = listLeaves(before);
  const newLeaves = listLeaves(after);
  if (!oldLeaves || !newLeaves) return undefined;
  const getStructure = (source: string, leaves: Leaf[]) =>
    leaves.reduceRight((rest, { offset, length }) => `${rest.slice(0, offset)}0${rest.slice(offset + length)}`, source);
  if (getStructure(before, oldLeaves) !== getStructure(after, newLeaves)) return undefined;
  const getSource = (source: string, { offset, length }: Leaf) => source.slice(offset, offset + length);
  return oldLeaves
    .map((leaf, i) => ({
      path: leaf.path,
      before: getSource(before, leaf),
      after: getSource(after, newLeaves[i] ?? leaf),
    }))
    .filter((change) => change.before !== change.after);
}
