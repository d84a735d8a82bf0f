import type { ComponentChildren } from "preact";
import { Button, Notice } from "../../shared/components.tsx";
import { Header, LinkButton } from "../../shared/controls.tsx";
import { formatSize } from "../../shared/format.ts";
import { host } from "../../shared/host.ts";
import { Choose } from "./choose.tsx";
import { getTitle } from "./preview.tsx";
import type { ImportCard, Session } from "./session.ts";

type Props = { card: ImportCard; session: Session };

const formatProgress = ({ received, size }: { received: number; size: number }) =>
  `${formatSize(received)} of ${formatSize(size)}`;

/** Without a `fraction`, the bar is indeterminate. */
function ProgressBar({
  label,
  fraction,
  children,
}: {
  label: string;
  fraction?: number;
  children?: ComponentChildren;
}) {
  const percent = fraction === undefined ? undefined : Math.round(fraction * 100);
  return (
    <div class="row">
      <div class="bar grow" role="progressbar" aria-label={label} aria-valuenow={percent}>
        <div style={{ width: percent === undefined ? undefined : `${percent}%` }} />
      </div>
      {children}
    </div>
  );
}

const labels = {
  uploading: "Uploading",
  reading: "Reading the file",
  importing: "Importing",
  cancelling: "Cancelling",
};

export function Progress({ card: { data, live }, session, step }: Props & { step: keyof typeof labels }) {
  const sent = step === "uploading" ? session.sent : undefined;
  return (
    <>
      <Header
        title={<bdi>{session.sent?.name ?? getTitle(data)}</bdi>}
        detail={`${labels[step]}… ${sent ? formatProgress(sent) : ""}`}
      />
      <ProgressBar key={step} label={labels[step]} fraction={sent && sent.received / sent.size}>
        <Button busy={!live || step === "cancelling"} onClick={session.cancel}>
          Cancel
        </Button>
      </ProgressBar>
    </>
  );
}

/** An upload that this card is not sending: it failed, the card was reloaded, or another window is sending it. */
export function Interrupted({ card: { data, live }, session }: Props) {
  const file = data.file ?? { received: 0, size: 1 };
  const isComplete = file.received >= file.size;
  const resumable = isComplete || session.sent;
  return (
    <>
      <Header
        title={<bdi>{getTitle(data)}</bdi>}
        detail={isComplete ? "Uploaded, and not read yet" : `${formatProgress(file)} uploaded`}
      />
      <ProgressBar label="Uploaded" fraction={file.received / file.size}>
        {resumable && (
          <Button variant="primary" disabled={!live} onClick={session.resume}>
            Continue
          </Button>
        )}
        <Button disabled={!live} onClick={session.cancel}>
          Cancel
        </Button>
      </ProgressBar>
      <Notice tone="danger">{session.error}</Notice>
      {session.error && !isComplete && host.inChat && (
        <div class="row">
          <span class="soft small">Some chats do not pass on large files. This card's page does.</span>
          <LinkButton url={data.url}>Upload in the browser</LinkButton>
        </div>
      )}
      {!resumable && <Notice>Unless this upload is going on in another window, choose the file again.</Notice>}
      <Choose compact limit={data.limits.file} disabled={!live} onFile={session.choose} />
    </>
  );
}
