import { useEffect, useMemo, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { type ExplorerCard, getVersion, toArray, useBody } from "./bytes.ts";
import { changeMethod, type SavedBody } from "./method.ts";
import type { Header } from "./tools.gen.ts";

/** The request in the builder. */
export type Form = { method: string; url: string; headers: Header[]; body: string };

type Edits = Partial<Form> & { savedBody?: SavedBody };

export type Editor = {
  form: Form;
  /** False until the whole body has loaded. Sending sooner would truncate it. */
  ready: boolean;
  error?: string;
  edited: boolean;
  change(parts: Partial<Form>): void;
  reset(): void;
};

/** Keeps the person's changes to each exchange, so that browsing the history loses none. */
export function useEditor(card: ExplorerCard): Editor {
  const { data, live } = card;
  const version = getVersion(data);
  const [changes, setChanges] = useState<Record<string, Edits | undefined>>({});
  const body = useBody(card, "request");
  const loading = useAction();
  useEffect(() => {
    if (live) loading.run(body.readAll);
  }, [version, live]);

  const text = useMemo(() => new TextDecoder("utf-8", { ignoreBOM: true }).decode(toArray(body.bytes)), [body.bytes]);
  const { request_url: url, request_headers: headers } = data.detail;
  const stored: Form = { method: data.request?.method ?? "GET", url, headers, body: text };
  const { savedBody, ...edits } = changes[version] ?? {};
  const form = { ...stored, ...edits };

  function change(parts: Partial<Form>) {
    let update: Edits = parts;
    if (parts.body !== undefined) update = { ...parts, savedBody: undefined };
    else if (parts.method) update = { ...changeMethod(form, parts.method, savedBody), ...parts };
    setChanges((all) => ({ ...all, [version]: { ...all[version], ...update } }));
  }

  return {
    form,
    ready: body.isComplete,
    error: loading.error,
    edited: Boolean(changes[version]) && JSON.stringify(form) !== JSON.stringify(stored),
    change,
    reset: () => setChanges((all) => ({ ...all, [version]: undefined })),
  };
}
