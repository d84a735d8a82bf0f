import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, TextArea } from "../shared/components.tsx";
import type { Part, Rows } from "./encoding.ts";

/** A one-line field that wraps, so that the person sees all of what Send would send. */
export function Field(props: {
  label: string;
  hint: string;
  value: string;
  onChange(value: string): void;
  onEnter?(): void;
  onPaste?(event: ClipboardEvent): void;
}) {
  return (
    <TextArea
      mono
      rows={1}
      aria-label={props.label}
      placeholder={props.hint}
      autocapitalize="off"
      value={props.value}
      onChange={(value) => props.onChange(value.replace(/[\r\n]/g, ""))}
      onPaste={props.onPaste}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.isComposing) return;
        event.preventDefault();
        if (!event.repeat) props.onEnter?.();
      }}
    />
  );
}

/** A field of many lines. A text box turns CRLF into LF, and this one turns it back. */
export function Lines(props: {
  label: string;
  hint: string;
  rows: number;
  value: string;
  onChange(value: string): void;
}) {
  const { label, hint, onChange, ...rest } = props;
  const crlf = props.value.includes("\r\n") && !/(^|[^\r])\n/.test(props.value);
  const change = (text: string) => onChange(crlf ? text.replaceAll("\n", "\r\n") : text);
  return <TextArea mono aria-label={label} placeholder={hint} autocapitalize="off" onChange={change} {...rest} />;
}

/** Names and values, in order. `noun` labels a row, as in "Header 2 name". */
export function RowEditor<Text>(props: {
  noun: "Parameter" | "Header" | "Field" | "Part";
  title?: string;
  list: Rows<Part, Text>;
  onChange(text: Text): void;
}) {
  const { noun, title, list, onChange } = props;
  const lower = noun.toLowerCase();
  const root = useRef<HTMLDivElement>(null);
  const focusNext = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (focusNext.current) root.current?.querySelector<HTMLElement>(focusNext.current)?.focus();
    focusNext.current = undefined;
  });

  // A blank row exists only here, so that it is never part of the request. `undefined` stands for one.
  const [blankIndexes, setBlankIndexes] = useState<number[]>([]);
  const rows: (Part | undefined)[] = [...list.rows];
  for (const index of blankIndexes) rows.splice(index, 0, undefined);
  const setRows = (next: typeof rows) => setBlankIndexes(next.flatMap((row, index) => (row ? [] : [index])));
  const getListIndex = (index: number) => rows.slice(0, index).filter(Boolean).length;

  function addRow() {
    focusNext.current = `[aria-label="${noun} ${rows.length + 1} name"]`;
    setRows([...rows, undefined]);
  }

  function editRow(index: number, parts: Partial<Part>) {
    const edited = { name: "", ...rows[index], ...parts };
    const isBlank = !edited.name && !edited.value && !edited.type;
    const listIndex = getListIndex(index);
    setRows(rows.with(index, isBlank ? undefined : edited));
    if (rows[index]) onChange(isBlank ? list.remove(listIndex) : list.edit(listIndex, parts));
    else if (!isBlank) onChange(list.insert(listIndex, parts));
  }

  function removeRow(index: number) {
    focusNext.current = ".rows-head button";
    setRows(rows.toSpliced(index, 1));
    if (rows[index]) onChange(list.remove(getListIndex(index)));
  }

  const Value = noun === "Header" ? Field : Lines;
  return (
    <div class="rows" ref={root}>
      <div class="rows-head">
        {title && <h3 class="grow">{title}</h3>}
        <Button variant="quiet" icon="plus" onClick={addRow}>
          Add {lower}
        </Button>
      </div>
      {rows.map(({ name, value = "", type = "" } = { name: "" }, i) => {
        const row = `${noun} ${i + 1}`;
        const edit = (parts: Partial<Part>) => editRow(i, parts);
        const remove = () => removeRow(i);
        return (
          <div class="header-row" key={i}>
            <Field label={`${row} name`} hint="Name" value={name} onChange={(name) => edit({ name })} />
            <Value label={`${row} value`} hint="Value" rows={1} value={value} onChange={(value) => edit({ value })} />
            <Button variant="quiet" icon="close" label={`Remove ${lower} ${i + 1}`} onClick={remove} />
            {noun === "Part" && (
              <Field label={`${row} type`} hint="Type (optional)" value={type} onChange={(type) => edit({ type })} />
            )}
          </div>
        );
      })}
    </div>
  );
}
