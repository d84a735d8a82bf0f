import { useState } from "preact/hooks";
import { Button, Skeleton } from "../shared/components.tsx";
import { ExpandButton } from "../shared/controls.tsx";
import { host } from "../shared/host.ts";
import "./request.css";
import { AuthEditor } from "./auth.tsx";
import { CurlExport, isCurl, useCurlImport } from "./curl.tsx";
import { headerRows, queryRows } from "./encoding.ts";
import { Field, RowEditor } from "./fields.tsx";
import type { Editor } from "./form.ts";
import { isReadMethod } from "./method.ts";
import { BodyEditor } from "./payload.tsx";
import { onSinglePress } from "./repeat.tsx";

const methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

function Method({ value, onChange }: { value: string; onChange(method: string): void }) {
  const [typing, setTyping] = useState(false);
  if (typing) {
    return (
      <input
        class="input mono method"
        aria-label="Method"
        placeholder={value}
        maxLength={30}
        ref={(input) => input?.focus()}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        onBlur={(event) => {
          onChange(event.currentTarget.value.trim().toUpperCase() || value);
          setTyping(false);
        }}
      />
    );
  }
  return (
    <select
      class="input mono"
      aria-label="Method"
      value={value}
      onChange={({ currentTarget: { value } }) => (value ? onChange(value) : setTyping(true))}
    >
      {[...new Set([...methods, value])].map((name) => (
        <option key={name}>{name}</option>
      ))}
      <option value="">Other…</option>
    </select>
  );
}

export function RequestBar(props: { editor: Editor; enabled: boolean; busy: boolean; send(): void }) {
  const { editor, enabled } = props;
  const { method, url } = editor.form;
  const curl = useCurlImport(editor);
  const busy = props.busy || curl.busy;
  const send = isCurl(url) ? () => curl.run(url) : props.send; // a typed command is imported first
  function paste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!isCurl(text)) return;
    event.preventDefault();
    curl.run(text);
  }
  return (
    <>
      <div class="bar">
        <Method value={method} onChange={(method) => editor.change({ method })} />
        <Field
          label="URL"
          hint="A URL, or paste a curl command"
          value={url}
          onChange={(url) => editor.change({ url })}
          onPaste={paste}
          onEnter={enabled && !busy && (isReadMethod(method) || isCurl(url)) ? send : undefined}
        />
        <Button variant="primary" disabled={!enabled} busy={busy} {...onSinglePress(send)}>
          {isCurl(url) ? "Import" : "Send"}
        </Button>
        <ExpandButton />
      </div>
      {curl.notice}
    </>
  );
}

/** Headers and body are always visible, exactly as they are sent. The rest are other views of the same request. */
export function RequestPane({ editor, connection }: { editor: Editor; connection?: string }) {
  const { form, change } = editor;
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const open: Record<string, boolean> = { Query: host.expanded, Auth: host.expanded, curl: false, ...toggled };
  return (
    <section class="pane request" aria-label="Request">
      <div class="pane-head">
        <h2 class="grow">Request</h2>
        {editor.edited && (
          <Button variant="quiet" onClick={editor.reset}>
            Undo edits
          </Button>
        )}
        {Object.entries(open).map(([name, on]) => (
          <Button key={name} variant="quiet" aria-pressed={on} onClick={() => setToggled({ ...toggled, [name]: !on })}>
            {name}
          </Button>
        ))}
      </div>
      {open.curl && editor.ready && <CurlExport form={form} />}
      {open.Query && (
        <RowEditor noun="Parameter" title="Query" list={queryRows(form.url)} onChange={(url) => change({ url })} />
      )}
      {open.Auth && <AuthEditor editor={editor} connection={connection} />}
      <RowEditor
        noun="Header"
        title="Headers"
        list={headerRows(form.headers)}
        onChange={(headers) => change({ headers })}
      />
      {editor.ready ? <BodyEditor editor={editor} /> : <Skeleton height={64} />}
    </section>
  );
}
