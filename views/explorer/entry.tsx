import { Badge, Icon } from "../shared/components.tsx";
import { formatTime } from "../shared/format.ts";
import { getStatusTone } from "./response.tsx";
import type { Summary } from "./tools.gen.ts";

export const pinPath = "M5 2.5h6M6 2.5v4L4 9.5h8l-2-3v-4M8 9.5V14";

/** The four cells of an `.entry`, which names an exchange in two lines. */
export function Entry({ entry }: { entry: Summary }) {
  const { state, status = 0, method, request_url: url, at } = entry;
  const [, site, path] = url.match(/^\w+:\/\/([^/?]*)(.*)$/) ?? [];
  const today = formatTime(at, { dateStyle: "short" }) === formatTime(Date.now(), { dateStyle: "short" });
  return (
    <>
      <span class="mono">
        <b>{method}</b> {path || "/"}
      </span>
      {state === "sent" ? (
        <Badge tone={getStatusTone(status)}>{status}</Badge>
      ) : (
        <Badge tone={state === "failed" ? "danger" : "neutral"}>
          {state === "awaiting_approval" ? "in review" : state}
        </Badge>
      )}
      <span class="soft small">
        {entry.pinned && (
          <span class="pinned" role="img" aria-label="Pinned">
            <Icon path={pinPath} />
          </span>
        )}
        {site}
        {entry.edited ? " · edited" : ""}
      </span>
      <time class="soft small" dateTime={at}>
        {formatTime(at, today ? { timeStyle: "short" } : { month: "short", day: "numeric" })}
      </time>
    </>
  );
}
