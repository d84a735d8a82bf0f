// File input: the picker, a drop, or pasted text.

import { useEffect, useRef, useState } from "preact/hooks";
import { Button, Icon, Notice } from "../../shared/components.tsx";
import { formatSize } from "../../shared/format.ts";
import { Field } from "./fields.tsx";

const uploadIcon = "M8 10.5v-8M4.8 5.5 8 2.3l3.2 3.2M2.5 10v3.5h11V10";

function validateFiles(files: File[], folder: boolean, limit: number): string | undefined {
  const [file] = files;
  if (folder) return "That is a folder. Choose one file from it.";
  if (!file) return "That is not a file. To import copied cells, use Paste text.";
  if (files.length > 1) return `That is ${files.length} files. A file becomes one table, so choose one at a time.`;
  if (file.size === 0) return `${file.name} is empty.`;
  if (file.size > limit) {
    return `${file.name} is over the limit of ${formatSize(limit)}. Whoever runs this server can import a file of any size, with porthole import.`;
  }
}

/** Handles a drop anywhere on the card. Returns whether files are being dragged over it. */
function useDrop(onDrop: (files: File[], folder: boolean) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", listener: (event: DragEvent) => void) =>
      addEventListener(type, listener, { signal: listeners.signal });
    on("dragover", (event) => setOver(hasFiles(event)));
    on("dragleave", () => setOver(false));
    on("drop", (event) => {
      setOver(false);
      if (!event.dataTransfer || !hasFiles(event)) return;
      const { files, items } = event.dataTransfer;
      onDrop(
        [...files],
        [...items].some((item) => item.webkitGetAsEntry()?.isDirectory),
      );
    });
    return () => listeners.abort();
  }, [onDrop]);
  return over;
}

const hasFiles = (event: DragEvent) => Boolean(event.dataTransfer?.types.includes("Files"));

// In any state, since the browser would otherwise open a dropped file in place of the card.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => hasFiles(event) && event.preventDefault());
}

type Props = { limit: number; disabled: boolean; compact?: boolean; onFile(file: File): void };

export function Choose({ limit, disabled, compact, onFile }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const [error, setError] = useState<string>();
  const [text, setText] = useState<string>();

  function submitFiles(files: File[], folder = false) {
    const message = validateFiles(files, folder, limit);
    setError(message);
    if (!message && files[0]) onFile(files[0]);
  }
  const over = useDrop(submitFiles);

  return (
    <>
      {text === undefined ? (
        <div class={`drop-zone ${over ? "over" : ""} ${compact ? "compact" : ""}`}>
          {!compact && <Icon path={uploadIcon} />}
          <p>
            <b>Drop a file here</b>
            <span class="soft small">CSV, TSV, Excel (.xlsx) or JSON, up to {formatSize(limit)}</span>
          </p>
          <div class="row">
            <Button
              variant={compact ? undefined : "primary"}
              disabled={disabled}
              onClick={() => picker.current?.click()}
            >
              Choose a file
            </Button>
            <Button variant="quiet" disabled={disabled} onClick={() => setText("")}>
              Paste text
            </Button>
          </div>
          <input
            ref={picker}
            type="file"
            hidden
            onChange={({ currentTarget: input }) => {
              if (input.files?.length) submitFiles([...input.files]);
              input.value = ""; // so that choosing the same file again fires a change event
            }}
          />
        </div>
      ) : (
        <Paste text={text} onChange={setText} onDone={() => submitFiles([new File([text], "pasted")])} />
      )}
      <Notice tone="danger">{error}</Notice>
    </>
  );
}

function Paste({ text, onChange, onDone }: { text: string; onChange(text?: string): void; onDone(): void }) {
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus(), []);
  return (
    <>
      <Field label="Cells from a spreadsheet, CSV or JSON">
        <textarea
          ref={box}
          class="input mono"
          rows={6}
          wrap="off"
          spellcheck={false}
          value={text}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      </Field>
      <div class="row">
        <Button variant="primary" disabled={!text.trim()} onClick={onDone}>
          Preview
        </Button>
        <Button variant="quiet" onClick={() => onChange(undefined)}>
          Back
        </Button>
      </div>
    </>
  );
}
