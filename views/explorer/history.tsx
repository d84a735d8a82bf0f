import { useRef, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Icon, Notice, SearchBox, Segmented, Skeleton } from "../shared/components.tsx";
import { host } from "../shared/host.ts";
import { useDebounced } from "../shared/timers.ts";
import type { ExplorerCard } from "./bytes.ts";
import { Entry, pinPath } from "./entry.tsx";
import "./history.css";
import { onSinglePress } from "./repeat.tsx";
import type { Sender } from "./sender.ts";
import type { HistoryPage, Summary } from "./tools.gen.ts";

const filters = [
  { value: "all", label: "All" },
  { value: "pinned", label: "Pinned" },
] as const;

type Props = {
  card: ExplorerCard;
  sender: Sender;
  /** Shows what changed from one exchange to another. */
  compare(from: string, to: string): void;
  onOpen(): void;
  /** The open exchange was deleted, and the history has no other. */
  onEmpty(): void;
};

export function History({ card, sender, compare, onOpen, onEmpty }: Props) {
  const [page, setPage] = useState<HistoryPage>();
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState<"all" | "pinned">("all");
  const [base, setBase] = useState<Summary>(); // the first exchange of a comparison that is being chosen
  const latestRequestId = useRef(0);
  const action = useAction();

  async function load(earlier: Summary[]) {
    const requestId = ++latestRequestId.current;
    const input = { search, pinned: filter === "pinned", before: earlier.at(-1)?.id };
    const { history, more } = await card.call("list_exchanges", input);
    if (requestId === latestRequestId.current) setPage({ history: [...earlier, ...history], more });
  }
  const refresh = () => action.run(() => load([]));
  useDebounced(refresh, search ? 150 : 0, [sender.resultCount, search, filter, card.data.state]);

  const updateHistory = (change: (list: Summary[]) => Summary[]) =>
    setPage((now) => now && { ...now, history: change(now.history) });

  async function pin({ id, pinned }: Summary) {
    await card.press("pin_exchange", { pinned: !pinned });
    updateHistory((list) => list.map((entry) => (entry.id === id ? { ...entry, pinned: !pinned } : entry)));
    host.tellModel(`The person ${pinned ? "unpinned" : "pinned"} exchange ${id}.`);
  }

  async function remove(entry: Summary) {
    await card.press("delete_exchange", {});
    const list = page?.history ?? [];
    const next = list[list.indexOf(entry) + 1] ?? list[list.indexOf(entry) - 1];
    updateHistory((list) => list.filter(({ id }) => id !== entry.id));
    host.tellModel(`The person deleted exchange ${entry.id}.`);
    const shown = next ?? (await card.call("list_exchanges", {})).history[0];
    if (shown) await card.reload(shown.id);
    else onEmpty();
  }

  function choose(entry: Summary) {
    setBase(undefined);
    if (!base || base.id === entry.id) return action.run(() => card.reload(entry.id).then(onOpen));
    if (Date.parse(base.at) < Date.parse(entry.at)) compare(base.id, entry.id);
    else compare(entry.id, base.id);
  }

  return (
    <nav class="pane history" aria-label="History">
      <div class="pane-head">
        <h2 class="grow">History</h2>
        <Segmented label="Exchanges to list" options={filters} value={filter} onChange={setFilter} />
        <Button variant="quiet" icon="refresh" label="Refresh the history" onClick={refresh} />
      </div>
      <SearchBox label="Search the history" placeholder="Method, URL or status" value={search} onChange={setSearch} />
      <Notice tone="danger">{action.error}</Notice>
      {base && (
        <p class="row small picking" role="status">
          <span class="grow">Choose one to compare with.</span>
          <Button variant="quiet" icon="close" label="Stop comparing" onClick={() => setBase(undefined)} />
        </p>
      )}
      {!page && !action.error && <Skeleton height={48} />}
      {page?.history.length === 0 && (
        <p class="empty soft" role="status">
          {search ? "Nothing matches." : filter === "pinned" ? "Pin an exchange to keep it here." : "Nothing yet."}
        </p>
      )}
      <ol>
        {page?.history.map((entry) => (
          <li key={entry.id}>
            <button
              type="button"
              class="list-button entry"
              aria-current={entry.id === card.data.id}
              title={entry.request_url}
              onClick={() => choose(entry)}
            >
              <Entry entry={entry} />
            </button>
            {entry.id === card.data.id && !base && (
              <Actions
                entry={entry}
                busy={action.busy || !card.live}
                canReplay={sender.canRepeat}
                replay={() => {
                  onOpen(); // the comparison would hide a failure
                  sender.replay();
                }}
                compare={() => setBase(entry)}
                pin={() => action.run(() => pin(entry))}
                remove={() => action.run(() => remove(entry))}
              />
            )}
          </li>
        ))}
      </ol>
      {page?.more && (
        <Button variant="quiet" icon="down" busy={action.busy} onClick={() => action.run(() => load(page.history))}>
          Older
        </Button>
      )}
    </nav>
  );
}

/** The actions for the open exchange. */
function Actions(
  props: { entry: Summary; busy: boolean; canReplay: boolean } & Record<
    "replay" | "compare" | "pin" | "remove",
    () => void
  >,
) {
  const { entry, busy } = props;
  const [deleting, setDeleting] = useState(false);
  return (
    <div class="entry-actions">
      {deleting ? (
        <Button variant="danger" busy={busy} {...onSinglePress(props.remove)}>
          Delete for good
        </Button>
      ) : (
        <>
          {entry.state !== "draft" && entry.state !== "awaiting_approval" && (
            <Button variant="quiet" busy={busy || !props.canReplay} {...onSinglePress(props.replay)}>
              Replay
            </Button>
          )}
          <Button variant="quiet" onClick={props.compare}>
            Compare
          </Button>
        </>
      )}
      <span class="grow" />
      <Button variant="quiet" label="Pin" aria-pressed={Boolean(entry.pinned)} busy={busy} onClick={props.pin}>
        <Icon path={pinPath} />
      </Button>
      <Button
        variant="quiet"
        icon={deleting ? "close" : "trash"}
        label={deleting ? "Keep it" : "Delete"}
        onClick={() => setDeleting(!deleting)}
      />
    </div>
  );
}
