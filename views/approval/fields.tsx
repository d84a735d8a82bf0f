import "./fields.css";
import { useId } from "preact/hooks";
import { TextArea } from "../shared/components.tsx";
import { DateInput } from "./date.tsx";
import { Diff, ValueChange } from "./diff.tsx";
import { JSONInput } from "./json.tsx";
import type { Field } from "./tools.gen.ts";
import { formatDay, formatValue, getFieldHint, getFieldTitle, parseDay, splitChoices } from "./values.ts";

type Props = {
  field: Field;
  /** The first revision's value, if it has been edited since. */
  original?: string;
  /** True for a part of a held action, which is shown verbatim. */
  verbatim: boolean;
  /** Set if the viewer may change the value. */
  editor?: Editor;
};

type Editor = { value: string; invalid: boolean; onChange: (value: string, error?: string) => void };

export function FieldRow({ field, original, verbatim, editor }: Props) {
  const id = useId();
  const hint = editor && getFieldHint(field);
  const Label = editor ? "label" : "span";
  return (
    <div class={editor ? "field editable" : "field"}>
      <Label class="soft" id={`${id}-label`} for={editor && id} dir="auto">
        {getFieldTitle(field)}
      </Label>
      <div class="stack">
        {editor ? (
          <FieldInput id={id} field={field} verbatim={verbatim} {...editor} />
        ) : (
          <FieldValue field={field} verbatim={verbatim} />
        )}
        {hint && (
          <p id={`${id}-hint`} class={editor.invalid ? "small urgent" : "small soft"}>
            {hint}
          </p>
        )}
        {original !== undefined && (
          <ValueChange field={field} label="Edited" before={original} after={field.value ?? ""} />
        )}
      </div>
    </div>
  );
}

function FieldValue({ field, verbatim }: Pick<Props, "field" | "verbatim">) {
  const { type, value = "", before = "" } = field;
  if (type === "diff") return <Diff before={before} after={value} />;
  if (!value) return <i class="soft">empty</i>;
  if (type === "json" || (verbatim && type === "long_text")) return <pre>{value}</pre>;
  if (verbatim) return <p class="value mono">{value}</p>;
  const date = type === "date" && parseDay(value);
  return (
    <p class="value" dir="auto">
      {date ? formatDay(date) : formatValue(field, value)}
    </p>
  );
}

function FieldInput({
  id,
  field,
  verbatim,
  value,
  invalid,
  onChange,
}: Editor & { id: string; field: Field; verbatim: boolean }) {
  const inputProps = { id, "aria-invalid": invalid, "aria-required": field.required, "aria-describedby": `${id}-hint` };
  switch (field.type) {
    case "date":
      return <DateInput input={inputProps} field={field} value={value} onChange={onChange} />;
    case "json":
      return <JSONInput id={id} value={value} invalid={invalid} onChange={onChange} />;
    case "yes_no":
    case "choice":
    case "choices":
      return <Options id={id} field={field} value={value} onChange={onChange} />;
    case "decimal":
      // A number input would round, and a phone's decimal keypad may have no minus sign or point.
      return (
        <input {...inputProps} class="input short" value={value} onInput={(e) => onChange(e.currentTarget.value)} />
      );
    default:
      // Single-line text wraps too, so that the whole value is visible.
      return (
        <TextArea
          {...inputProps}
          rows={field.type === "text" ? 1 : 2}
          dir={verbatim ? "ltr" : "auto"}
          mono={verbatim}
          value={value}
          onChange={onChange}
          onKeyDown={(event) => {
            if (field.type === "text" && event.key === "Enter" && !event.isComposing) event.preventDefault();
          }}
        />
      );
  }
}

function Options({ id, field, value, onChange }: Omit<Editor, "invalid"> & { id: string; field: Field }) {
  const options = field.options ?? ["yes", "no"];
  const isMultiple = field.type === "choices";
  const selected = splitChoices(value);
  const toggleOption = (option: string) => options.filter((other) => selected.includes(other) !== (other === option));
  return (
    <fieldset class="row options" aria-labelledby={`${id}-label`} aria-describedby={`${id}-hint`}>
      {options.map((option) => (
        <label key={option}>
          <input
            type={isMultiple ? "checkbox" : "radio"}
            name={id}
            checked={selected.includes(option)}
            onChange={() => onChange(isMultiple ? toggleOption(option).join("\n") : option)}
          />
          <bdi>{formatValue(field, option)}</bdi>
        </label>
      ))}
      {!isMultiple && !field.required && value && (
        <button type="button" class="button quiet small" onClick={() => onChange("")}>
          Clear<span class="unseen"> {getFieldTitle(field)}</span>
        </button>
      )}
    </fieldset>
  );
}
