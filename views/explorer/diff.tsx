import { useEffect, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { Button, Notice, Skeleton } from "../shared/components.tsx";
import { host } from "../shared/host.ts";
import type { ExplorerCard } from "./bytes.ts";
import "./diff.css";
import { Entry } from "./entry.tsx";
import type { CompareInput, Comparison, PartChange } from "./tools.gen.ts";

/** How many changes of each part an inline card shows. */
const maxInlineChanges = 3;

export function Diff({ card, pair, close }: { card: ExplorerCard; pair: CompareInput; close(): void }) {
  const [comparison, setComparison] = useState<Comparison>();
  const action = useAction();
  useEffect(() => void action.run(async () => setComparison(await card.call("diff_exchanges", pair))), []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: in fullscreen it scrolls, which the keyboard must be able to do.
    <section class="pane diff" aria-label="Differences" tabIndex={0}>
      <div class="pane-head">
        <h2 class="grow">Differences</h2>
        <Button variant="quiet" icon="close" label="Close the differences" onClick={close} />
      </div>
      <Notice tone="danger">{action.error}</Notice>
      {!comparison && !action.error && <Skeleton height={96} />}
      {comparison && (
        <>
          <div class="sides">
            <div class="entry before">
              <Entry entry={comparison.from} />
            </div>
            <div class="entry after">
              <Entry entry={comparison.to} />
            </div>
          </div>
          {comparison.untrusted_parts.length === 0 && <p class="empty soft">Requests and responses are the same.</p>}
          {comparison.untrusted_parts.map((part) => (
            <Part key={part.part} {...part} />
          ))}
        </>
      )}
    </section>
  );
}

function Part({ part, changes, note }: PartChange) {
  const shown = host.expanded ? changes : changes.slice(0, maxInlineChanges);
  return (
    <div class="part">
      <h3>{part}</h3>
      <dl class="mono">
        {shown.map(({ path, before, after }, i) => (
          <div key={i}>
            <dt class="soft">{path}</dt>
            <dd>
              {before !== undefined && <del>{before}</del>}
              {after !== undefined && <ins>{after}</ins>}
            </dd>
          </div>
        ))}
      </dl>
      {shown.length < changes.length && (
        <Button variant="quiet" icon="expand" onClick={() => host.setExpanded(true)}>
          {changes.length - shown.length} more
        </Button>
      )}
      {note && <p class="soft small">{note}</p>}
    </div>
  );
}
