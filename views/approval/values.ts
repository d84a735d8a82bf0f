// Formats and compares field values, which are always strings. The server validates them.

import { formatTime } from "../shared/format.ts";
import { compareLeaves } from "./leaves.ts";
import type { Change, Field } from "./tools.gen.ts";

/** What the user has typed, by the field's name. `error` is set if its input has found it invalid. */
export type Drafts = ReadonlyMap<string, { value: string; error?: string }>;

export const getFieldTitle = (field: Field) => field.label || field.name;

export const splitChoices = (value = "") => (value ? value.split("\n") : []);

/** Returns a value as it is displayed. */
export function formatValue(field: Field | undefined, value: string): string {
  if (field?.type === "choices") return splitChoices(value).join(", ");
  if (field?.type === "yes_no" && value) return value === "yes" ? "Yes" : "No";
  return value;
}

/** Returns the same string for equivalent values, such as 80 and 80.00. */
function normalizeValue({ type }: Field, value: string): string {
  if (type === "long_text" || type === "json") return value;
  const parts = type === "decimal" && value.trim().match(/^(-?)(\d+)(?:\.(\d+))?$/);
  if (!parts) return value.trim();
  const [, sign, whole = "", fraction = ""] = parts;
  return `${sign}${whole.replace(/^0+/, "")}.${fraction.replace(/0+$/, "")}`;
}

/** Returns the drafts that differ from their field's value. */
export function listChanges(fields: Field[], drafts: Drafts): Change[] {
  return fields.flatMap((field) => {
    const before = field.value ?? "";
    const after = drafts.get(field.name)?.value;
    if (after === undefined || normalizeValue(field, before) === normalizeValue(field, after)) return [];
    return { name: field.name, label: getFieldTitle(field), before, after };
  });
}

/** Replaces the change of each JSON field with the changes of its leaves, if nothing else in it changed. */
export function splitJSONChanges(fields: Field[], changes: Change[]): Change[] {
  return changes.flatMap((change) => {
    const isJSON = fields.some(({ name, type }) => name === change.name && type === "json");
    const leafChanges = isJSON ? compareLeaves(change.before, change.after) : undefined;
    return leafChanges?.map((leafChange) => ({ ...change, ...leafChange })) ?? change;
  });
}

/** Returns a message about the first invalid draft, if there is one. */
export function findDraftError(fields: Field[], drafts: Drafts): string | undefined {
  const field = fields.find(({ name }) => drafts.get(name)?.error);
  return field && `The field ${JSON.stringify(getFieldTitle(field))} ${drafts.get(field.name)?.error}.`;
}

/** Returns the hint that describes an editable field's constraints. */
export function getFieldHint({ type, min, max, required }: Field): string {
  const [from, upTo] = type === "date" ? ["From", "Until"] : ["At least", "At most"];
  const range = min && max ? `${min} to ${max}` : min ? `${from} ${min}` : max && `${upTo} ${max}`;
  const unit = type === "choices" ? " of these" : type.endsWith("text") ? " characters" : "";
  return [required && "Required", range && range + unit].filter(Boolean).join(" · ");
}

/** Returns midnight UTC of a date such as 2030-01-31, or undefined if the date is invalid. */
export function parseDay(day: string): Date | undefined {
  const date = new Date(`${day}T00:00Z`);
  return date.toJSON()?.slice(0, 10) === day ? date : undefined;
}

/** Formats a date in UTC and the Gregorian calendar, so that it matches what was typed. */
export function formatDay(date: Date, options: Intl.DateTimeFormatOptions = { dateStyle: "full" }): string {
  return formatTime(date.getTime(), { ...options, timeZone: "UTC", calendar: "gregory" });
}
