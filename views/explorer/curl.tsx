import { useEffect, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Notice } from "../shared/components.tsx";
import { CopyButton } from "../shared/controls.tsx";
import { host } from "../shared/host.ts";
import { useDebounced } from "../shared/timers.ts";
import { callTool } from "../shared/tools.ts";
import type { Editor, Form } from "./form.ts";
import type { Tools } from "./tools.gen.ts";

type Imported = Tools["import_curl"]["output"];
type Exported = Tools["export_curl"]["output"];

const maxInlineChars = 600;

export const isCurl = (text: string) => /^\s*([$%>] +)?curl(\.exe)?\s/i.test(text);

/** Puts a command's request in the editor. Its notice stays until the edits are sent or undone. */
export function useCurlImport(editor: Editor) {
  const action = useAction();
  const [{ missing, ignored }, setOmitted] = useState<Partial<Imported>>({});
  useEffect(() => {
    if (!editor.edited) setOmitted({});
  }, [editor.edited]);
  const run = (curl: string) =>
    action.run(async () => {
      const { form, ...omitted } = await callTool<Imported>("import_curl", { curl });
      editor.change({ method: "GET", headers: [], body: "", ...form });
      setOmitted(omitted);
    });
  const omittedText = [...(missing ?? []), ...(ignored ?? [])].join("; ");
  const notice = action.error ? (
    <Notice tone="danger">{action.error}</Notice>
  ) : (
    <Notice tone={missing ? "warning" : "neutral"}>
      {omittedText &&
        `Left out of the curl command: ${omittedText}.${missing ? " Fill in what it needs before you send." : ""}`}
    </Notice>
  );
  return { run, busy: action.busy, notice };
}

/** The form as a command, which follows its edits. */
export function CurlExport({ form }: { form: Form }) {
  const [shown, setShown] = useState<Partial<Exported> & { error?: string }>({});
  async function load(isCurrent: () => boolean) {
    const headers = form.headers.filter(({ name }) => name.trim());
    const result = await callTool<Exported>("export_curl", { ...form, headers }).catch((cause: Error) => ({
      error: cause.message,
    }));
    if (isCurrent()) setShown(result);
  }
  useDebounced(load, 200, [JSON.stringify(form)]);

  if (!shown.command) return <Notice tone="danger">{shown.error}</Notice>;
  const isTruncated = !host.expanded && shown.command.length > maxInlineChars;
  return (
    <section class="sheet rows" aria-label="As curl">
      <p class="mono selectable">{isTruncated ? `${shown.command.slice(0, maxInlineChars)}…` : shown.command}</p>
      <div class="row">
        <span class="soft small grow">
          {isTruncated && "Copy takes the whole command. "}
          {shown.note}
        </span>
        <CopyButton text={shown.command}>Copy</CopyButton>
      </div>
    </section>
  );
}
