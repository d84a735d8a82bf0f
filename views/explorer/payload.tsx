// The request's body, in the editor for its Content-Type.

import { useMemo, useState } from "preact/hooks";
import { Button, Segmented } from "../shared/components.tsx";
import { host } from "../shared/host.ts";
import { Code, truncateLines } from "./code.tsx";
import { emptyMultipart, getHeaderValue, type Multipart, pairRows, partRows, withHeader } from "./encoding.ts";
import { Lines, RowEditor } from "./fields.tsx";
import type { Editor } from "./form.ts";
import { formatJSON, isJSON, splitPlainLines } from "./json.ts";
import { isReadMethod } from "./method.ts";

const kinds = [
  { value: "application/json", label: "JSON", matches: /^[^;]*json/i },
  { value: "text/plain", label: "Text" },
  { value: "application/x-www-form-urlencoded", label: "Form", matches: /^application\/x-www-form-urlencoded/i },
  { value: "multipart/form-data", label: "Multipart", matches: /^multipart\/form-data/i },
];

/** A body with more fields is edited as text, since that many rows render slowly. */
const maxRows = 200;

export function BodyEditor({ editor }: { editor: Editor }) {
  const { form, change } = editor;
  const { body } = form;
  const [focused, setFocused] = useState(false);
  const preview = useMemo(() => truncateLines(splitPlainLines(body)), [body]);
  if (!body && isReadMethod(form.method) && !focused) return null;

  const contentType = getHeaderValue(form.headers, "Content-Type");
  const kind = kinds.find(({ matches }) => matches?.test(contentType))?.value ?? "text/plain";
  const set = ({ contentType, body }: Multipart) =>
    change({ body, headers: withHeader(form.headers, "Content-Type", contentType) });

  // curl -d labels JSON as a form too, and that is best shown as it is.
  const fields = kind.endsWith("urlencoded") && !/^\s*[{[<]/.test(body) ? pairRows(body) : undefined;
  const parts = kind.startsWith("multipart") ? partRows({ contentType, body }) : undefined;

  /** Converts between a form and a multipart body. Any other body is unchanged. */
  function choose(next: string) {
    if (next === kind && contentType) return;
    if (next.startsWith("multipart")) {
      let built = { ...emptyMultipart(), body: fields ? "" : body };
      for (const [i, row] of (fields?.rows ?? []).entries()) {
        const name = row.name.replace(/[\r\n]/g, encodeURIComponent);
        built = partRows(built)?.insert(i, { ...row, name }) ?? built;
      }
      return set(built);
    }
    const pairs = next.endsWith("urlencoded") && parts?.rows.map(({ name, value = "" }) => [name, value]);
    set({ contentType: next, body: pairs ? new URLSearchParams(pairs).toString() : body });
  }

  return (
    <div class="rows" onFocusIn={(event) => event.target instanceof HTMLTextAreaElement && setFocused(true)}>
      <div class="rows-head">
        <h3 class="grow">Body</h3>
        <Segmented label="Body type" options={kinds} value={kind} onChange={choose} />
      </div>
      {preview && !host.expanded && !focused && !(parts && body.length < 2000) ? (
        <div class="sheet">
          <Code lines={preview} />
          <Button variant="quiet" icon="expand" onClick={() => host.setExpanded(true)}>
            See and edit the whole body
          </Button>
        </div>
      ) : fields && fields.rows.length <= maxRows ? (
        <RowEditor noun="Field" list={fields} onChange={(body) => change({ body })} />
      ) : parts && parts.rows.length <= maxRows ? (
        <RowEditor noun="Part" list={parts} onChange={set} />
      ) : (
        <TextBody editor={editor} />
      )}
    </div>
  );
}

function TextBody({ editor: { form, change } }: { editor: Editor }) {
  const { body, headers } = form;
  const formatted = useMemo(() => formatJSON(body), [body]);
  const expectsJSON = /^[^;]*[/+]json\s*(;|$)/i.test(getHeaderValue(headers, "Content-Type"));
  const isInvalid = useMemo(() => expectsJSON && body !== "" && !isJSON(body), [expectsJSON, body]);
  return (
    <>
      <Lines label="Body" hint="Body" rows={3} value={body} onChange={(body) => change({ body })} />
      <div class="row">
        {formatted && formatted !== body && (
          <Button variant="quiet" icon="code" onClick={() => change({ body: formatted })}>
            Format JSON
          </Button>
        )}
        {isInvalid && <span class="soft small">This is not valid JSON. It will be sent as it is.</span>}
      </div>
    </>
  );
}
