import { useState } from "preact/hooks";
import { Badge, Segmented, type Tone } from "../shared/components.tsx";
import { formatNumber, formatSize } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import { reveal } from "../shared/reveal.ts";
import { BodySheet } from "./body.tsx";
import type { ExplorerCard } from "./bytes.ts";
import { Credentials } from "./credentials.tsx";
import "./response.css";
import { TimingBar } from "./timing.tsx";
import type { Header, ResponseReport } from "./tools.gen.ts";
import { Viewer } from "./viewer.tsx";

export function getStatusTone(status: number): Tone {
  if (status >= 500) return "danger";
  if (status >= 400) return "warning";
  return status >= 300 ? "info" : "success";
}

const tabs = [
  { value: "pretty", label: "Body" },
  { value: "raw", label: "Raw" },
  { value: "hex", label: "Hex" },
  { value: "headers", label: "Headers" },
] as const;

export function ResponsePane({ card, response }: { card: ExplorerCard; response: ResponseReport }) {
  const [tab, setTab] = useState<(typeof tabs)[number]["value"]>("pretty");
  const { sight: preview, response_headers, redirect_headers = [], has_credentials } = card.data.detail;
  const { status, status_text, ms, size, original_size = size, encoding, wire_size = 0, redirects } = response;
  return (
    <>
      <div class="pane-head">
        <p class="row grow facts" role="status">
          <Badge tone={getStatusTone(status)}>{`${status} ${status_text}`}</Badge>
          <span key={card.data.id} ref={host.expanded ? undefined : reveal} class="soft small">
            {formatNumber(ms)} ms · {formatSize(original_size)}
            {encoding && ` (${formatSize(wire_size)} as ${encoding})`}
          </span>
        </p>
        <Segmented label="Part of the response" options={tabs} value={tab} onChange={setTab} />
      </div>
      <TimingBar response={response} />
      {redirects && (
        <ol class="redirects soft small" aria-label="Redirects">
          {redirects.map(({ status, to, ms }, i) => (
            <li key={i}>
              <details>
                <summary>
                  {status} → {to} ({formatNumber(ms)} ms)
                </summary>
                <HeaderList headers={redirect_headers[i] ?? []} />
              </details>
            </li>
          ))}
        </ol>
      )}
      {tab === "headers" ? (
        <Headers key={card.data.id} card={card} headers={response_headers} />
      ) : (
        preview && <BodySheet key={card.data.id} card={card} response={response} preview={preview} form={tab} />
      )}
      {has_credentials && <Credentials key={`${card.data.id} credentials`} card={card} />}
    </>
  );
}

function Headers({ card, headers }: { card: ExplorerCard; headers: Header[] }) {
  // "…" marks what did not fit in the result. The viewer reads all of it.
  if (headers.some(({ name, value }) => name.endsWith("…") || value?.endsWith("…"))) {
    return (
      <div class="reading">
        <Viewer card={card} form="headers" />
      </div>
    );
  }
  return <HeaderList headers={headers} />;
}

function HeaderList({ headers }: { headers: Header[] }) {
  return (
    <dl class="headers mono">
      {headers.map(({ name, value }, i) => (
        <div key={i}>
          <dt class="soft">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
