import { useMemo } from "preact/hooks";
import { compareCharacters, compareLists, type Segment } from "./compare.ts";
import type { Change, Field } from "./tools.gen.ts";
import { formatValue } from "./values.ts";

type Line = { kind: "same" | "removed" | "added"; segments: Segment[] };

const splitLines = (text: string) => (text ? text.split("\n") : []);

/** Returns every line of both texts, in order. A replaced line is compared with the one that takes its position. */
function compareLines(before: string, after: string): Line[] {
  const toLine = (kind: Line["kind"], text: string, segments?: Segment[]): Line => ({
    kind,
    segments: segments ?? [{ text, isChanged: false }],
  });
  return compareLists(splitLines(before), splitLines(after)).flatMap((hunk) => {
    if (!hunk.isChanged) return hunk.after.map((text) => toLine("same", text));
    const pairs = hunk.before
      .slice(0, hunk.after.length)
      .map((text, i) => compareCharacters(text, hunk.after[i] ?? ""));
    return [
      ...hunk.before.map((text, i) => toLine("removed", text, pairs[i]?.before)),
      ...hunk.after.map((text, i) => toLine("added", text, pairs[i]?.after)),
    ];
  });
}

/** `compact` keeps 40 characters at each end of a long unchanged segment next to a change. */
function Segments({ segments, compact }: { segments: Segment[]; compact?: boolean }) {
  const abbreviate = (text: string) =>
    compact && segments.length > 1 ? text.replace(/^(.{40}).{20,}(.{40})$/su, "$1 ⋯ $2") : text;
  return <>{segments.map(({ text, isChanged }, i) => (isChanged ? <mark key={i}>{text}</mark> : abbreviate(text)))}</>;
}

const tags = { same: "span", removed: "del", added: "ins" } as const;
const signs = { same: " ", removed: "−", added: "+" };

/** Renders a line diff of two texts. `compact` collapses the unchanged lines that are not next to a change. */
export function Diff({ before, after, compact }: { before: string; after: string; compact?: boolean }) {
  const lines = useMemo(() => compareLines(before, after), [before, after]);
  const isVisible = (i: number) =>
    !compact || lines.slice(Math.max(i - 1, 0), i + 2).some(({ kind }) => kind !== "same");
  return (
    <div class="diff mono">
      {lines.map(({ kind, segments }, i) => {
        if (!isVisible(i) && i > 0 && !isVisible(i - 1)) return null;
        const Tag = tags[kind];
        return (
          <div key={i} class={kind}>
            <span>{signs[kind]}</span>
            <Tag>{isVisible(i) ? <Segments segments={segments} compact={compact} /> : "⋯"}</Tag>
          </div>
        );
      })}
    </div>
  );
}

/** Renders a value's change: inline if it is short, and otherwise as a line diff. */
export function ValueChange({ field, label, path, before, after }: Omit<Change, "name"> & { field?: Field }) {
  const beforeText = formatValue(field, before);
  const afterText = formatValue(field, after);
  const isLong = /\n|.{61}/.test(beforeText + afterText);
  return (
    <div class="changed">
      <span class="soft">{path ? `${label} › ${path}` : label} </span>
      {isLong ? (
        <Diff before={beforeText} after={afterText} compact />
      ) : (
        <InlineDiff before={beforeText} after={afterText} field={field} />
      )}
    </div>
  );
}

function InlineDiff({ before, after, field }: { before: string; after: string; field?: Field }) {
  const isOption = field?.type === "yes_no" || field?.type === "choice" || field?.type === "choices";
  const segments = isOption ? undefined : compareCharacters(before, after);
  return (
    <>
      {before ? <del dir="auto">{segments ? <Segments segments={segments.before} /> : before}</del> : <i>empty</i>} →{" "}
      {after ? <ins dir="auto">{segments ? <Segments segments={segments.after} /> : after}</ins> : <i>empty</i>}
    </>
  );
}

export function ChangeList({ changes, fields }: { changes: Change[]; fields: Field[] }) {
  return (
    <>
      {changes.map(({ name, ...change }, i) => (
        <ValueChange key={i} field={fields.find((field) => field.name === name)} {...change} />
      ))}
    </>
  );
}
