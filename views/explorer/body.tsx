import { useEffect, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Notice, Skeleton } from "../shared/components.tsx";
import { LinkButton } from "../shared/controls.tsx";
import { host } from "../shared/host.ts";
import { type Body, type ExplorerCard, useBody } from "./bytes.ts";
import { readOriginalBody } from "./credentials.tsx";
import type { BodyPreview, ResponseReport, RowForm } from "./tools.gen.ts";
import { Viewer } from "./viewer.tsx";

/** Limits on a body that the card loads whole, as an image or for the host to save. A larger one is downloaded by URL. */
const maxImageBytes = 4 << 20;
const maxDownloadBytes = 1 << 20;

/** SVG is shown as text, since it can contain scripts. */
const isImage = ({ media_type = "", size, cut }: ResponseReport) =>
  /^image\/(png|jpeg|gif|webp|avif|bmp|x-icon|vnd\.microsoft\.icon)$/.test(media_type) && size <= maxImageBytes && !cut;

export function BodySheet(props: {
  card: ExplorerCard;
  response: ResponseReport;
  preview: BodyPreview;
  form: RowForm;
}) {
  const { card, response, preview } = props;
  const body = useBody(card, "response");
  const action = useAction();
  const [jq, setJQ] = useState("");
  const [hasImageError, setHasImageError] = useState(false);
  const pretty = props.form === "pretty";
  const form = pretty && response.binary ? "hex" : props.form;
  const filter = pretty && host.expanded ? jq : "";

  async function download() {
    const bytes = response.original_size ? await readOriginalBody(card) : await body.readAll();
    const saved = await host.download(preview.filename, "application/octet-stream", { blob: btoa(bytes) });
    if (!saved) throw new Error(`The file was not saved. It is also at ${preview.download_url}`);
  }

  if (response.size === 0) return <p class="sheet empty soft">The response has no body.</p>;
  return (
    <div class="reading">
      {pretty && isImage(response) && !hasImageError ? (
        <ImageBody body={body} type={response.media_type} onError={() => setHasImageError(true)} />
      ) : (
        <Viewer
          key={`${form} ${filter}`}
          card={card}
          form={form}
          jq={filter}
          initialRows={pretty && !filter ? preview.glance : undefined}
        />
      )}
      {pretty && host.expanded && preview.glance.tree && <Filter applied={jq} apply={setJQ} />}
      {host.can("downloadFile") && response.size <= maxDownloadBytes ? (
        <Button variant="quiet" icon="download" busy={action.busy} onClick={() => action.run(download)}>
          Download
        </Button>
      ) : (
        <LinkButton url={preview.download_url}>Download</LinkButton>
      )}
      <Notice tone="danger">{action.error}</Notice>
    </div>
  );
}

function Filter({ applied, apply }: { applied: string; apply: (filter: string) => void }) {
  const [text, setText] = useState(applied);
  return (
    <div class="filter">
      <input
        class="input mono"
        aria-label="jq filter"
        placeholder="jq, such as .items[].id"
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={({ currentTarget: { value } }) => {
          setText(value);
          if (!value) apply("");
        }}
        onKeyDown={(event) => event.key === "Enter" && apply(text.trim())}
      />
      <Button onClick={() => apply(text.trim())}>Filter</Button>
    </div>
  );
}

function ImageBody({ body, type, onError }: { body: Body; type?: string; onError: () => void }) {
  const action = useAction();
  useEffect(() => void action.run(body.readAll), []);
  if (action.error) return <Notice tone="danger">{action.error}</Notice>;
  return (
    <div class="sheet">
      {body.isComplete ? (
        <img src={`data:${type};base64,${btoa(body.bytes)}`} alt="The response's body" onError={onError} />
      ) : (
        <Skeleton height={120} />
      )}
    </div>
  );
}
