// Copies from the viewer, whose rows split a long line and indent each part.

import { useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Notice } from "../shared/components.tsx";
import { reveal } from "../shared/reveal.ts";
import { type ExplorerCard, toArray } from "./bytes.ts";
import "./copy.css";
import { resolvePlaceholder } from "./credentials.tsx";

/** Handles a copy event on the viewport: the selected rows of one line are joined without a separator. */
export function copySelection(event: ClipboardEvent) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return;
  const selected = selection.getRangeAt(0);
  let text = "";
  let previousLine: string | undefined;
  for (const content of (event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("[data-line]")) {
    if (!selected.intersectsNode(content)) continue;
    const range = document.createRange();
    range.selectNodeContents(content);
    if (content.contains(selected.startContainer)) range.setStart(selected.startContainer, selected.startOffset);
    if (content.contains(selected.endContainer)) range.setEnd(selected.endContainer, selected.endOffset);
    const { line, indent } = content.dataset;
    if (previousLine !== undefined && line !== previousLine) text += `\n${" ".repeat(Number(indent))}`;
    text += range.toString();
    previousLine = line;
  }
  if (previousLine === undefined) return;
  event.clipboardData?.setData("text/plain", text);
  event.preventDefault();
}

async function fetchValue({ call, data }: ExplorerCard, jq: string | undefined, line: number): Promise<string> {
  let bytes = "";
  for (let size = 1; bytes.length < size;) {
    const chunk = await call("read_value", { id: data.id, jq, line, offset: bytes.length });
    bytes += atob(chunk.bytes);
    size = chunk.size;
  }
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(toArray(bytes));
}

/** Copies the JSON value that starts on a line. If the host denies the clipboard, `notice` shows it for selection. */
export function useValueCopy(card: ExplorerCard, jq?: string) {
  const action = useAction();
  const [outcome, setOutcome] = useState<{ line: number; text: string; copied: boolean }>();

  const copy = (line: number) =>
    action.run(async () => {
      setOutcome(undefined);
      const text = await resolvePlaceholder(card, await fetchValue(card, jq, line));
      try {
        await navigator.clipboard.writeText(text);
        setOutcome({ line, text, copied: true });
      } catch {
        setOutcome({ line, text, copied: false });
      }
    });

  function renderButton(line: number) {
    const copied = outcome?.line === line && outcome.copied;
    function onClick(event: MouseEvent) {
      event.stopPropagation(); // a click on the row folds it
      copy(line);
    }
    return (
      <Button
        variant="quiet"
        icon={copied ? "check" : "copy"}
        label={copied ? "Copied" : "Copy value"}
        tabIndex={-1}
        onClick={onClick}
      />
    );
  }

  const notice =
    outcome?.copied === false ? (
      <p key={outcome.line} ref={reveal} class="small copy-fallback" role="status">
        <span class="soft">Select and copy: </span>
        <span class="selectable">{outcome.text}</span>
      </p>
    ) : (
      <Notice tone="danger">{action.error}</Notice>
    );
  return { copy, renderButton, notice };
}
