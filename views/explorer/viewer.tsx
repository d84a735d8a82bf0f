import { useEffect, useRef, useState } from "preact/hooks";
import { Button, Notice, SearchBox } from "../shared/components.tsx";
import { count, formatNumber } from "../shared/format.ts";
import { host } from "../shared/host.ts";
import type { ExplorerCard } from "./bytes.ts";
import { copySelection, useValueCopy } from "./copy.tsx";
import { RowText } from "./row.tsx";
import { useRows } from "./rows.ts";
import { rowHeight, useViewport } from "./scroll.ts";
import type { Row, RowForm, Window } from "./tools.gen.ts";

const previewRowCount = 14;
const startsValue = (row: Row) => !((row.kind === "object" || row.kind === "array") && /^[}\]]$/.test(row.value));
const unfolded = { folded: false, toggled: [] as number[] };

/** Shows a response as rows: its start when inline, and all of it, with a search, when expanded. */
export function Viewer(props: { card: ExplorerCard; form: RowForm; jq?: string; initialRows?: Window }) {
  const { card, form, jq, initialRows } = props;
  const { expanded } = host;
  const [folds, setFolds] = useState(unfolded);
  const [search, setSearch] = useState({ find: "", match: 0 });
  const [cursor, setCursor] = useState(0);
  const revealedSearch = useRef(search); // the search whose match was last scrolled into view
  const knownRowCount = useRef(0); // the number of rows, in the latest result

  const valueCopy = useValueCopy(card, jq);
  const viewport = useViewport();
  const { columns } = viewport;
  const visibleRowCount = expanded ? viewport.count : previewRowCount;
  const firstVisibleRow = expanded ? viewport.getGeometry(knownRowCount.current).first : 0;
  const rows = useRows(card, { form, jq, columns, ...folds, ...search }, firstVisibleRow, visibleRowCount, initialRows);
  const { total = 0, tree = false, matches = 0, found = 0 } = rows.window ?? {};
  knownRowCount.current = total;
  const displayedRowCount = expanded ? total : Math.min(total, previewRowCount);
  const { height, first, getRowTop, reveal } = viewport.getGeometry(displayedRowCount);
  const getRow = (n: number) => (n < displayedRowCount ? rows.window?.rows[n - rows.from] : undefined);

  function moveTo(row: number, around = 0) {
    const n = Math.max(0, Math.min(displayedRowCount - 1, row));
    setCursor(n);
    reveal(n, around);
  }

  function findMatch(find: string, match: number) {
    setFolds(unfolded); // a match may be inside any fold
    setSearch({ find, match });
  }
  const step = (by: number) => findMatch(search.find, matches ? (search.match + by + matches) % matches : 0);

  useEffect(() => {
    if (revealedSearch.current === search || !rows.fresh) return;
    revealedSearch.current = search;
    if (matches > 0) moveTo(found, 3);
  });

  function toggle(row?: Row) {
    if (!row?.open && !row?.hidden) return;
    const others = folds.toggled.filter((line) => line !== row.line);
    setFolds({ ...folds, toggled: others.length < folds.toggled.length ? others : [...others, row.line] });
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = getRow(cursor);
    const isCopyShortcut = event.key === "c" && (event.ctrlKey || event.metaKey);
    if (isCopyShortcut && row && startsValue(row) && getSelection()?.isCollapsed) valueCopy.copy(row.line);
    const toParent = () => {
      let n = cursor - 1;
      while (n > rows.from && (getRow(n)?.depth ?? 0) >= (row?.depth ?? 0)) n--;
      moveTo(n);
    };
    const action = {
      ArrowDown: () => moveTo(cursor + 1),
      ArrowUp: () => moveTo(cursor - 1),
      PageDown: () => moveTo(cursor + visibleRowCount - 1),
      PageUp: () => moveTo(cursor - visibleRowCount + 1),
      Home: () => moveTo(0),
      End: () => moveTo(displayedRowCount),
      ArrowRight: () => (row?.hidden ? toggle(row) : moveTo(cursor + 1)),
      ArrowLeft: () => (row?.open ? toggle(row) : toParent()),
      Enter: () => toggle(row),
      " ": () => toggle(row),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  const renderedRows = [];
  for (let n = Math.max(0, first - 20); n < first + visibleRowCount + 20; n++) {
    const row = getRow(n);
    if (!row) continue;
    const item = tree && {
      role: "treeitem" as const,
      "aria-level": (row.depth ?? 0) + 1,
      "aria-expanded": row.open || (row.hidden ? false : undefined),
      onClick() {
        setCursor(n);
        if (getSelection()?.isCollapsed) toggle(row);
      },
    };
    const current = n === cursor ? (matches > 0 && n === found ? "current found" : "current") : "";
    renderedRows.push(
      <div key={n} id={`row-${n}`} class={`text-row ${current}`} style={{ top: `${getRowTop(n)}px` }} {...item}>
        <RowText row={row} find={search.find} hex={form === "hex"} />
        {tree && startsValue(row) && valueCopy.renderButton(row.line)}
      </div>,
    );
  }
  const role =
    tree && renderedRows.length > 0
      ? { role: "tree" as const, onKeyDown, "aria-activedescendant": getRow(cursor) && `row-${cursor}` }
      : { role: "group" as const };

  return (
    <>
      {expanded && form !== "hex" && (
        <div class="row finder">
          <SearchBox
            label="Find in the response"
            placeholder="Find"
            value={search.find}
            onChange={(find) => findMatch(find, 0)}
            onKeyDown={(event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1)}
          />
          {search.find && (
            <>
              <span class="soft small" role="status">
                {matches ? `${formatNumber(search.match + 1)} of ${count(matches, "line")}` : rows.fresh && "No match"}
              </span>
              <Button variant="quiet" icon="up" label="Previous match" onClick={() => step(-1)} />
              <Button variant="quiet" icon="down" label="Next match" onClick={() => step(1)} />
            </>
          )}
          {tree && (
            <Button variant="quiet" onClick={() => setFolds({ folded: !folds.folded, toggled: [] })}>
              {folds.folded ? "Unfold all" : "Fold all"}
            </Button>
          )}
        </div>
      )}
      {rows.error && (
        <Notice tone="danger">
          {rows.error}{" "}
          <Button variant="quiet" icon="refresh" onClick={rows.retry}>
            Try again
          </Button>
        </Notice>
      )}
      <div
        class={`viewer mono ${expanded ? "scrolls" : ""}`}
        style={{ "--row": `${rowHeight}px`, "--room": `${Math.min(host.room, 1000)}px` }}
      >
        <span class="width-probe" ref={viewport.widthProbe} />
        {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: the role is spread in. */}
        <div
          ref={viewport.box}
          class="viewport"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, or is a tree.
          tabIndex={0}
          aria-label="Contents of the response"
          aria-busy={!rows.fresh && !rows.error}
          onScroll={viewport.onScroll}
          onCopy={copySelection}
          {...role}
        >
          <div class="extent" style={{ height: `${height}px` }}>
            {renderedRows}
          </div>
          {rows.fresh && total === 0 && <p class="empty soft">No output.</p>}
        </div>
      </div>
      {valueCopy.notice}
      {!expanded && (
        <Button
          variant="quiet"
          icon={total > displayedRowCount ? "expand" : "search"}
          onClick={() => host.setExpanded(true)}
        >
          {total > displayedRowCount ? "Show more" : "Search"}
        </Button>
      )}
    </>
  );
}
