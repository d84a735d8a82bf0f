import { useMemo, useState } from "preact/hooks";
import { Segmented, TextArea } from "../shared/components.tsx";
import { applyLeafEdits, isValidJSON, type LeafEdits, listLeaves, validateLeaf } from "./leaves.ts";

const modes = [
  { value: "values", label: "Values" },
  { value: "source", label: "Source" },
] as const;

type Props = {
  /** The id of the source input. The field's label has `${id}-label`. */
  id: string;
  value: string;
  invalid: boolean;
  /** `error` completes a sentence that begins with the field's name. */
  onChange: (value: string, error?: string) => void;
};

/** Edits a JSON text by value, or as source to change its structure. */
export function JSONInput({ id, value, invalid, onChange }: Props) {
  const [mode, setMode] = useState<"values" | "source">("values");
  // Edits are stored with their base text, because an incomplete number does not parse. They are discarded once
  // `value` is no longer their result, as after Undo.
  const [draft, setDraft] = useState<{ base: string; edits: LeafEdits; result: string }>();
  const { base, edits } = draft?.result === value ? draft : { base: value, edits: new Map<number, string>() };
  const leaves = useMemo(() => listLeaves(base), [base]);

  function editLeaf(index: number, text: string) {
    if (!leaves) return;
    const next = new Map(edits).set(index, text);
    const result = applyLeafEdits(base, leaves, next);
    const errors = leaves.flatMap((leaf, i) => {
      const error = validateLeaf(leaf, next.get(i) ?? leaf.text);
      return error ? `${leaf.path ? `at ${leaf.path} ` : ""}${error}` : [];
    });
    setDraft({ base, edits: next, result });
    onChange(result, errors[0]);
  }

  function editSource(text: string) {
    setMode("source");
    onChange(text, text === "" || isValidJSON(text) ? undefined : "is not valid JSON");
  }

  return (
    <fieldset class="stack json" aria-labelledby={`${id}-label`}>
      {leaves && mode === "values" ? (
        leaves.map((leaf, index) => {
          const text = edits.get(index) ?? leaf.text;
          const isInvalid = Boolean(validateLeaf(leaf, text));
          return (
            <div class="leaf" key={index}>
              <label class="mono small" for={`${id}-${index}`}>
                {leaf.path || "value"}
              </label>
              <TextArea
                id={`${id}-${index}`}
                rows={1}
                mono={leaf.type !== "string"}
                spellcheck={false}
                autocapitalize="off"
                aria-invalid={isInvalid}
                value={text}
                onChange={(edited) => editLeaf(index, edited)}
              />
              <span class="soft small">{leaf.type === "literal" ? "JSON" : leaf.type}</span>
            </div>
          );
        })
      ) : (
        <TextArea id={id} mono dir="ltr" aria-invalid={invalid} value={value} onChange={editSource} />
      )}
      {leaves && <Segmented label="Edit as" options={modes} value={mode} onChange={setMode} />}
    </fieldset>
  );
}
