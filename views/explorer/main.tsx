import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { mountCard } from "../shared/card.tsx";
import { Button, Notice, Skeleton } from "../shared/components.tsx";
import { host } from "../shared/host.ts";
import { Credentials } from "./credentials.tsx";
import "./explorer.css";
import type { ExplorerCard } from "./bytes.ts";
import { Diff } from "./diff.tsx";
import { useRetainingEditor } from "./edits.ts";
import type { Editor } from "./form.ts";
import { History } from "./history.tsx";
import { isReadMethod } from "./method.ts";
import { Operations } from "./operations.tsx";
import { LostPressNotice, SendAgain } from "./repeat.tsx";
import { RequestBar, RequestPane } from "./request.tsx";
import { ResponsePane } from "./response.tsx";
import { Reviewed, Waiting } from "./review.tsx";
import { useSender } from "./sender.ts";
import type { CompareInput } from "./tools.gen.ts";

function Explorer(card: ExplorerCard) {
  const { data } = card;
  const editor = useRetainingEditor(card);
  const sender = useSender(card, editor);
  const [checkedSite, setCheckedSite] = useState<string>();
  const [compared, setCompared] = useState<CompareInput>();
  const [isHistoryEmpty, setHistoryEmpty] = useState(false);

  const { site, request_url: storedURL } = data.detail;
  const { resent_from: parent } = data;
  const { form } = editor;
  const isAwaitingApproval = data.state === "awaiting_approval";
  const getOrigin = (url: string) => url.split(/[/?#]/, 3).join("/");
  const allowableSite = isReadMethod(form.method) && getOrigin(form.url) === getOrigin(storedURL) ? site : undefined;
  const canSend = card.live && editor.ready && (!isAwaitingApproval || editor.edited);
  const hasEnded = data.state !== "draft" && !isAwaitingApproval;
  const isWrite = !isReadMethod(form.method) || Boolean(form.body || data.repeat);
  const isUnchangedWrite = hasEnded && isWrite && !editor.edited;

  const compare = (from: string, id: string) => setCompared({ from, id });
  useEffect(() => setCompared(undefined), [data.id]);

  if (isHistoryEmpty) return <Notice>The exchange is deleted, and the history is empty.</Notice>;
  const renderFrame = (panes: ComponentChildren) => (
    <div class={`explorer ${host.expanded ? "expanded" : ""}`}>
      <h1 class="unseen">API explorer</h1>
      {panes}
      {host.expanded && (
        <History
          card={card}
          sender={sender}
          compare={compare}
          onOpen={() => setCompared(undefined)}
          onEmpty={() => setHistoryEmpty(true)}
        />
      )}
    </div>
  );
  if (compared) {
    const { from, id } = compared;
    return renderFrame(<Diff key={from + id} card={card} pair={compared} close={() => setCompared(undefined)} />);
  }
  return renderFrame(
    <>
      <div class="top stack">
        <Operations card={card} onStart={editor.change} />
        <RequestBar
          editor={editor}
          enabled={canSend}
          busy={sender.busy || isUnchangedWrite}
          send={() => sender.send({ allowSite: allowableSite === checkedSite ? allowableSite : undefined })}
        />
        {isUnchangedWrite && <SendAgain data={data} sender={sender} enabled={canSend} />}
        <Notice tone="danger">{sender.error ?? editor.error}</Notice>
        {sender.lostPress && <LostPressNotice isChecked={sender.lostPress.isChecked} />}
        {isAwaitingApproval && <Waiting key={data.id} card={card} />}
        {data.state === "draft" && sender.lostPress?.isChecked !== false && (
          <Notice tone="info">
            <b>{sender.busy ? "Sending…" : "Not sent yet."}</b> {data.note}
            {!sender.busy && " Look it over, then press Send."}
            {allowableSite && (
              <label class="allow">
                <input
                  type="checkbox"
                  checked={checkedSite === allowableSite}
                  onChange={(event) => setCheckedSite(event.currentTarget.checked ? allowableSite : undefined)}
                />
                Always allow this site: the model may read {allowableSite} without asking
              </label>
            )}
          </Notice>
        )}
        {data.detail.has_credentials && !data.response && <Credentials key={data.id} card={card} />}
      </div>
      <RequestPane key={editor.baseId} editor={editor} connection={data.connection} />
      {(hasEnded || host.expanded) && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: in fullscreen it scrolls, which the keyboard must be able to do.
        <section class="pane response" aria-label="Response" aria-busy={sender.busy} tabIndex={0}>
          <Outcome card={card} editor={editor} />
          {parent && !host.expanded && (
            <div class="row">
              <Button variant="quiet" icon="code" onClick={() => compare(parent, data.id)}>
                Compare with the previous
              </Button>
            </div>
          )}
        </section>
      )}
    </>,
  );
}

function Outcome({ card, editor }: { card: ExplorerCard; editor: Editor }) {
  const { state, note, response, resends, detail } = card.data;
  const action = useAction();
  if (state === "draft" || state === "awaiting_approval")
    return <p class="empty soft">The response will appear here.</p>;

  const latest = resends?.[0];
  const redirect = response && response.status >= 300 && response.status < 400;
  const location = redirect && detail.response_headers.find(({ name }) => name === "Location")?.value;
  const base = response?.redirects?.at(-1)?.to ?? detail.request_url;
  const target = location && !`${location}${base}`.includes("…") && URL.canParse(location, base); // "…" marks a truncated URL
  return (
    <>
      {latest && (
        <div class="row soft small">
          <span class="grow">This request has been sent again since.</span>
          <Button variant="quiet" icon="right" onClick={() => action.run(() => card.reload(latest.id))}>
            Open the latest
          </Button>
        </div>
      )}
      <Notice tone="danger">{action.error}</Notice>
      <Notice tone={state === "failed" ? "danger" : "warning"}>{note}</Notice>
      <Reviewed card={card} />
      {target && (
        <div class="row">
          <Button
            icon="edit"
            onClick={() => editor.change({ method: "GET", url: new URL(location, base).href, headers: [], body: "" })}
          >
            Start a request to the redirect
          </Button>
        </div>
      )}
      {response && <ResponsePane card={card} response={response} />}
    </>
  );
}

mountCard("explorer", Explorer, <Skeleton height={160} />);
