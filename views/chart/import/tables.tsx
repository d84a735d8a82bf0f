// The list of imported tables, and the user's quota usage.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../../shared/action.ts";
import { Button, Notice, Skeleton } from "../../shared/components.tsx";
import { count, formatNumber, formatSize } from "../../shared/format.ts";
import { Time } from "../../shared/time.tsx";
import type { ImportedTable, ImportList } from "../tools.gen.ts";
import type { ImportCard } from "./session.ts";

const pageSize = 5;

type Props = { card: ImportCard; onDeleted(table: string): void };

/** A row of buttons: `children`, then one that expands the list. */
export function Footer({ children, ...props }: Props & { children?: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <div class="row footer">
        {children}
        <Button variant="quiet" icon={open ? "down" : "right"} aria-expanded={open} onClick={() => setOpen(!open)}>
          {props.card.data.team ? "The team's tables" : "Imported tables"}
        </Button>
      </div>
      {open && <Tables {...props} />}
    </>
  );
}

function Tables({ card: { data, live, call, press }, onDeleted }: Props) {
  const [list, setList] = useState<ImportList>();
  const [limit, setLimit] = useState(pageSize);
  const section = useRef<HTMLElement>(null);
  const { run, error, busy } = useAction();
  useEffect(() => void run(async () => setList(await call("list_imports", {}))), []);

  async function remove(table: string) {
    setList(await press("delete_import", { table }));
    section.current?.focus();
    onDeleted(table);
  }

  if (!list) return error ? <Notice tone="danger">{error}</Notice> : <Skeleton height={48} />;
  const shown = list.tables.slice(0, limit);
  return (
    <section ref={section} class="stack tables" aria-label="Imported tables" tabIndex={-1}>
      {shown.length === 0 ? (
        <p class="soft">No table has been imported.</p>
      ) : (
        <ul>
          {shown.map((table) => (
            <Table
              key={table.name}
              {...{ table, team: data.team, busy: busy || !live }}
              onDelete={() => run(() => remove(table.name))}
            />
          ))}
        </ul>
      )}
      <Notice tone="danger">{error}</Notice>
      <div class="row">
        <span class="soft small grow">
          You use {formatSize(list.limits.used)} of {formatSize(list.limits.quota)}.
          {shown.length < list.total && ` Showing ${shown.length} of ${formatNumber(list.total)} tables.`}
        </span>
        {shown.length < list.tables.length && (
          <Button variant="quiet" onClick={() => setLimit(limit + 2 * pageSize)}>
            Show more
          </Button>
        )}
      </div>
    </section>
  );
}

function Table({
  table,
  team,
  busy,
  onDelete,
}: {
  table: ImportedTable;
  team: boolean;
  busy: boolean;
  onDelete(): void;
}) {
  const [confirming, setConfirming] = useState(false);
  return (
    <li class="row">
      <div class="grow">
        <b>
          <bdi>{table.name}</bdi>
        </b>
        <p class="soft small">
          {count(table.rows, "row")} · {formatSize(table.bytes)} · {team && `${table.mine ? "you" : table.by} · `}
          <Time at={table.at} format={{ dateStyle: "medium" }} />
        </p>
      </div>
      {table.can_replace && (
        <Button
          variant="quiet"
          icon={confirming ? undefined : "trash"}
          label={`${confirming ? "Keep" : "Delete"} ${table.name}`}
          onClick={() => setConfirming(!confirming)}
        >
          {confirming && "Keep"}
        </Button>
      )}
      {confirming && (
        <div class="row confirm">
          <span class="grow" role="status">
            Delete this table{team && " for the whole team"}? It cannot be brought back.
          </span>
          <Button variant="danger" busy={busy} onClick={onDelete}>
            Delete
          </Button>
        </div>
      )}
    </li>
  );
}
