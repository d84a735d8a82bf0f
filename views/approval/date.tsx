// A date input with an inline calendar. A cross-origin frame cannot open the browser's own picker from script.

import type { InputHTMLAttributes } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Icon } from "../shared/components.tsx";
import type { Field } from "./tools.gen.ts";
import { formatDay, getFieldTitle, parseDay } from "./values.ts";

type Props = { field: Field; value: string; onChange: (day: string) => void };

const calendarIcon = "M2.5 3.5h11v10h-11ZM2.5 6.5h11M5.5 2v2.5M10.5 2v2.5";
const dayOffsetByKey: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

const toISODate = (date: Date) => date.toJSON().slice(0, 10);
const addDays = (date: Date, days: number) => new Date(date.getTime() + days * 86_400_000);
const getMonthStart = (date: Date, offset = 0) => new Date(new Date(date).setUTCMonth(date.getUTCMonth() + offset, 1));

export function DateInput(props: Props & { input: Pick<InputHTMLAttributes<HTMLInputElement>, "id"> }) {
  const { field, value, onChange, input } = props;
  const [isOpen, setOpen] = useState(false);
  const toggleRef = useRef<HTMLButtonElement>(null);
  const date = parseDay(value);
  function selectDay(day: string) {
    onChange(day);
    setOpen(false);
    toggleRef.current?.focus();
  }
  return (
    <>
      <div class="row">
        <input
          {...input}
          class="input short"
          placeholder="YYYY-MM-DD"
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
        <button
          ref={toggleRef}
          type="button"
          class="button icon-only"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon path={calendarIcon} />
          <span class="unseen">Calendar for {getFieldTitle(field)}</span>
        </button>
        {date && <span class="soft small">{formatDay(date)}</span>}
      </div>
      {isOpen && <Calendar key={value} field={field} value={value} onChange={selectDay} />}
    </>
  );
}

function Calendar({ field: { min = "0001-01-01", max = "9999-12-31" }, value, onChange }: Props) {
  const minTime = Date.parse(min);
  const maxTime = Date.parse(max);
  const clampDate = (date: Date) => new Date(Math.min(Math.max(date.getTime(), minTime), maxTime));
  const [cursor, setCursor] = useState(() => clampDate(parseDay(value) ?? new Date(toISODate(new Date()))));
  const gridRef = useRef<HTMLDivElement>(null);
  const movedByKeyboard = useRef(false);
  useLayoutEffect(() => {
    if (movedByKeyboard.current) gridRef.current?.querySelector<HTMLElement>("[tabindex='0']")?.focus();
    movedByKeyboard.current = false;
  }, [cursor]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") onChange(value);
    const dayOffset = dayOffsetByKey[event.key];
    if (!dayOffset) return;
    event.preventDefault();
    movedByKeyboard.current = true;
    setCursor(clampDate(addDays(cursor, dayOffset)));
  }

  const start = getMonthStart(cursor);
  const nextStart = getMonthStart(cursor, 1);
  const leadingBlankCount = (start.getUTCDay() + 6) % 7; // weeks start on Monday, as in ISO 8601
  const days = Array.from({ length: addDays(nextStart, -1).getUTCDate() }, (_, i) => addDays(start, i));
  const createMonthHandler = (months: number) => () => setCursor(clampDate(getMonthStart(cursor, months)));
  return (
    <div class="calendar">
      <div class="row">
        <Button
          variant="quiet"
          icon="left"
          label="Previous month"
          busy={start.getTime() <= minTime}
          onClick={createMonthHandler(-1)}
        />
        <b class="grow" aria-live="polite">
          {formatDay(cursor, { month: "long", year: "numeric" })}
        </b>
        <Button
          variant="quiet"
          icon="right"
          label="Next month"
          busy={nextStart.getTime() > maxTime}
          onClick={createMonthHandler(1)}
        />
      </div>
      <div class="days" ref={gridRef}>
        {Array.from({ length: 7 }, (_, i) => (
          <span key={i} class="soft small" aria-hidden="true">
            {formatDay(addDays(start, i - leadingBlankCount), { weekday: "narrow" })}
          </span>
        ))}
        {days.map((date, i) => (
          <button
            key={toISODate(date)}
            type="button"
            style={i === 0 ? { gridColumnStart: `${leadingBlankCount + 1}` } : undefined}
            aria-label={formatDay(date)}
            aria-pressed={toISODate(date) === value}
            tabIndex={toISODate(date) === toISODate(cursor) ? 0 : -1}
            disabled={date.getTime() < minTime || date.getTime() > maxTime}
            onKeyDown={onKeyDown}
            onClick={() => onChange(toISODate(date))}
          >
            {i + 1}
          </button>
        ))}
      </div>
    </div>
  );
}
