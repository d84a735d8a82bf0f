// The preview of the table, its options, and the Import button.

import { useState } from "preact/hooks";
import { Button, Notes, Notice } from "../../shared/components.tsx";
import { ExpandButton, Header } from "../../shared/controls.tsx";
import { count, formatSize } from "../../shared/format.ts";
import type { Import, ImportedTable } from "../tools.gen.ts";
import { Choose } from "./choose.tsx";
import { Columns } from "./columns.tsx";
import { Field, Select, TextInput } from "./fields.tsx";
import { withSetting } from "./options.ts";
import { Questions, useQuestions } from "./questions.tsx";
import type { ImportCard, Session } from "./session.ts";
import { Settings } from "./settings.tsx";

export const getTitle = ({ file }: Import) => file?.name || "Data from the chat";

function formatDetails({ plan, file, rows = 0 }: Import): string {
  const size = plan?.total ? [count(rows, "row"), count(plan.total, "column")] : [formatSize(file?.size ?? 0)];
  return [plan?.format, ...size].filter(Boolean).join(" · ");
}

export function Preview({ card, session }: { card: ImportCard; session: Session }) {
  const { data, live } = card;
  const { plan } = data;
  const [adjusting, setAdjusting] = useState(false);
  const [naming, setNaming] = useState(false);
  const { questions, more } = useQuestions(plan, session.answers);
  const hasSheets = plan !== null && plan.sheets.length > 1 && !questions.some(({ argument }) => argument === "sheet");
  const error = session.error ?? data.problem;
  const hasColumns = plan !== null && plan.total > 0;
  const existing = hasColumns && !naming && session.name === data.name ? data.existing : null;
  const hasRejectedEdit = session.unsaved && !session.activity;
  const ready = live && hasColumns && plan.questions.length === 0 && !hasRejectedEdit;
  const forTeam = data.team ? " for the whole team to read" : "";

  return (
    <>
      <Header title={<bdi>{getTitle(data)}</bdi>} detail={session.activity ? "Reading the file…" : formatDetails(data)}>
        <Button
          variant="quiet"
          icon="sliders"
          label="How the file is read"
          aria-expanded={adjusting}
          onClick={() => setAdjusting(!adjusting)}
        />
        {hasColumns && <ExpandButton />}
      </Header>
      {adjusting && <Settings plan={plan} session={session} />}
      <Questions questions={questions} more={more} session={session} />
      {(hasColumns || hasSheets) && (
        <div class="naming">
          <Field label="Table name">
            <TextInput value={session.name} onTyping={setNaming} onCommit={(name) => name && session.edit({ name })} />
          </Field>
          {hasSheets && (
            <Field label="Sheet">
              <Select
                value={session.answers.sheet ?? plan.sheet}
                options={plan.sheets.map((sheet) => [sheet, sheet])}
                onChange={(sheet) => session.edit({ answers: withSetting(session.answers, { sheet }) })}
              />
            </Field>
          )}
        </div>
      )}
      {hasColumns && <Columns key={`${plan.sheet} ${plan.total}`} card={card} plan={plan} session={session} />}
      <Notes notes={data.notes} />
      <ErrorNotice message={error} session={session} />
      {existing && <NameConflict table={existing} />}
      {!plan && <Choose compact limit={data.limits.file} disabled={!live} onFile={session.choose} />}
      <div class="row actions">
        {plan && (
          <Button
            variant="primary"
            icon={data.team ? "people" : undefined}
            disabled={!ready || Boolean(existing)}
            onClick={() => session.finish()}
          >
            Import{forTeam}
          </Button>
        )}
        {existing?.can_replace && (
          <Button variant="danger" disabled={!ready} onClick={() => session.finish(existing)}>
            Replace {existing.name}
            {forTeam}
          </Button>
        )}
        {!plan && (
          <Button aria-expanded={adjusting} onClick={() => setAdjusting(!adjusting)}>
            Read it another way
          </Button>
        )}
        <Button variant="quiet" disabled={!live} onClick={session.cancel}>
          Cancel
        </Button>
        {plan && plan.questions.length > 0 && <span class="soft small">Answer above to go on.</span>}
      </div>
    </>
  );
}

/** A rejected edit stays visible for correction, and blocks the import. */
function ErrorNotice({ message, session }: { message?: string; session: Session }) {
  if (!message) return null;
  return (
    <Notice tone="danger">
      {message}
      {session.unsaved && (
        <div class="row recovery-actions">
          <Button onClick={() => session.edit({})}>Try again</Button>
          <Button onClick={session.undo}>Undo</Button>
        </div>
      )}
    </Notice>
  );
}

function NameConflict({ table: { name, imported, mine, by, rows, can_replace } }: { table: ImportedTable }) {
  const description = imported
    ? `a table of ${count(rows, "row")}, imported by ${mine ? "you" : by}`
    : "a sample table";
  return (
    <Notice tone="warning">
      <b>{name}</b> is already {description}. Choose another name{can_replace && ", or replace that table"}.
    </Notice>
  );
}
