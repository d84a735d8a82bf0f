import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon, Segmented } from "../shared/components.tsx";
import { host } from "../shared/host.ts";
import type { Approval } from "./tools.gen.ts";

const modes = [
  { value: "formatted", label: "Formatted" },
  { value: "source", label: "Source" },
] as const;

/** Renders the title, details and fields under their author. Nothing is collapsed, because all of it is approved. */
export function Proposal({ approval, children }: { approval: Approval; children: ComponentChildren }) {
  const { title, html, source, app } = approval;
  const [mode, setMode] = useState<"formatted" | "source">("formatted");
  return (
    <section class="proposal" aria-labelledby="author">
      <header class="row small">
        {app && <Icon name="lock" />}
        <span id="author" class="soft grow">
          {app ? "Written by the server, to run as shown" : "Written by the model. Porthole only records the decision"}
        </span>
        {source && <Segmented label="Show the details" options={modes} value={mode} onChange={setMode} />}
      </header>
      <div class="stack proposal-text">
        <h1 dir="auto">{title}</h1>
        {source && (mode === "source" ? <pre>{source}</pre> : <Markdown html={html} />)}
      </div>
      {approval.fields.length > 0 && <div class="stack fields">{children}</div>}
    </section>
  );
}

function Markdown({ html }: { html: string }) {
  return (
    <div
      class="markdown"
      dir="auto"
      onClickCapture={openThroughHost}
      // apps/approval/markdown.go renders it, and escapes all of the model's text.
      dangerouslySetInnerHTML={{ __html: html }}
    />
  );
}

/** A sandboxed frame cannot open a link. If the host does not open it, the URL is selected for copying. */
async function openThroughHost(event: MouseEvent) {
  const link = (event.target as Element).closest("a");
  if (!link) return;
  event.preventDefault();
  if (!(await host.openLink(link.href))) getSelection()?.selectAllChildren(link);
}
