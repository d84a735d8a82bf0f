import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Notice, SearchBox, Skeleton } from "../shared/components.tsx";
import { useDebounced } from "../shared/timers.ts";
import type { ExplorerCard } from "./bytes.ts";
import "./operations.css";
import type { Operation, OperationList, StartedRequest } from "./tools.gen.ts";

type Props = { card: ExplorerCard; onStart(request: StartedRequest): void };

/** Searches the connections' OpenAPI documents, and calls `onStart` with a request for the selected operation. */
export function Operations({ card, onStart }: Props) {
  const [open, setOpen] = useState(false);
  const section = useRef<HTMLElement>(null);
  function close() {
    setOpen(false);
    section.current?.querySelector("button")?.focus();
  }
  return (
    <section class="operations" aria-label="Operations" ref={section}>
      <Button
        variant="quiet"
        icon={open ? "down" : "right"}
        aria-expanded={open}
        disabled={!card.live}
        onClick={() => setOpen(!open)}
      >
        Start from an operation
      </Button>
      {open && <Search card={card} onStart={onStart} close={close} />}
    </section>
  );
}

function Search({ card, onStart, close }: Props & { close(): void }) {
  const [search, setSearch] = useState("");
  const [list, setList] = useState<OperationList>();
  const action = useAction();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  async function load(current: () => boolean) {
    const found = await card.call("search_operations", { search });
    if (current()) setList(found);
  }
  useDebounced((current) => action.run(() => load(current)), search ? 150 : 0, [search]);

  async function start({ connection, method, path }: Operation) {
    onStart(await card.call("start_operation", { connection, operation: `${method} ${path}` }));
    close();
  }

  return (
    <>
      <SearchBox
        inputRef={field}
        label="Search operations"
        placeholder="Search by path or by what it does"
        value={search}
        onChange={setSearch}
        onKeyDown={(event) => event.key === "Escape" && !search && close()}
      />
      <Notice tone="danger">{action.error}</Notice>
      {!list && !action.error && <Skeleton height={64} />}
      <ul>
        {list?.operations.map((operation, i) => (
          <li key={i}>
            <button type="button" class="list-button" onClick={() => action.run(() => start(operation))}>
              <b class="mono">{operation.method}</b>
              <span class="mono">{operation.path}</span>
              <span class="soft small summary">{operation.summary}</span>
              <span class="soft small connection">{operation.connection}</span>
            </button>
          </li>
        ))}
      </ul>
      <p class="soft small" role="status">
        {list && formatStatus(list, search)}
      </p>
    </>
  );
}

function formatStatus({ operations, total }: OperationList, search: string): string {
  if (total > operations.length) return `${operations.length} of ${total}. Add a word to narrow them.`;
  if (total > 0) return "";
  return search.trim() ? "No operation matches." : "None of your connections has an OpenAPI document.";
}
