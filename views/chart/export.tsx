// The drawers that export a chart as a file and share it with the team.

import { useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Notice } from "../shared/components.tsx";
import { CopyButton, LinkButton } from "../shared/controls.tsx";
import { count } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import { reveal } from "../shared/reveal.ts";
import type { Plot } from "./marks.ts";
import { drawPng } from "./png.ts";
import type { Session } from "./session.ts";

/** Without it, Excel decodes a CSV file in the system's legacy encoding. */
const byteOrderMark = "\uFEFF";

export function Export({ session: { chart, call, reportEvent }, plot }: { session: Session; plot?: Plot }) {
  const action = useAction();
  const [fallback, setFallback] = useState<{ reason: string; url: string; label: string }>();
  const saveFile = async (...file: Parameters<typeof host.download>) =>
    host.can("downloadFile") && host.download(...file);
  const notSavedReason = "The file was not saved from this chat.";

  async function exportCsv() {
    const file = await call("export_chart", { id: chart.id });
    const link = { url: file.download_url, label: "Download in the browser" };
    const live = file.live ? " The download is live: it runs the query again." : "";
    const text = byteOrderMark + file.csv;
    if (!file.csv) setFallback({ ...link, reason: `This result is too large to pass through the chat.${live}` });
    else if (!(await saveFile(file.filename, "text/csv", { text }))) setFallback({ ...link, reason: notSavedReason });
    else reportEvent(`The person exported ${count(file.rows, "row")} as CSV.`);
  }

  async function exportPng(plot: Plot) {
    const name = `${chart.title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.png`;
    if (await saveFile(name, "image/png", { blob: drawPng(chart, plot) }))
      reportEvent("The person exported it as PNG.");
    else setFallback({ reason: notSavedReason, url: chart.url, label: "Open the chart's page" });
  }

  const createClickHandler = (work: () => Promise<void>) => () => {
    setFallback(undefined);
    action.run(work);
  };
  return (
    <div ref={reveal} class="row">
      <Button icon="download" busy={action.busy} onClick={createClickHandler(exportCsv)}>
        CSV of {count(chart.rows, "row")}
        {chart.large && ", live"}
      </Button>
      {plot && plot.shape !== "figure" && (
        <Button icon="download" busy={action.busy} onClick={createClickHandler(() => exportPng(plot))}>
          PNG
        </Button>
      )}
      {fallback && (
        <div ref={reveal} class="row whole">
          <span class="soft small" role="status">
            {fallback.reason}
          </span>
          <LinkButton url={fallback.url}>{fallback.label}</LinkButton>
        </div>
      )}
      <Notice tone="danger">{action.error}</Notice>
    </div>
  );
}

export function Share({ session: { chart, share } }: { session: Session }) {
  return (
    <div ref={reveal} class="row">
      <span class="soft small whole" role="status">
        {chart.shared
          ? "Anyone on the team who has the link can see this chart, its rows and its SQL."
          : "Only you can see this chart. Sharing shows the team its rows and its SQL too."}
      </span>
      <Button onClick={() => share(!chart.shared)}>{chart.shared ? "Stop sharing" : "Share with the team"}</Button>
      {chart.shared && <CopyButton text={chart.url}>Copy link</CopyButton>}
    </div>
  );
}
