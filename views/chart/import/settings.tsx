// Controls that override the inferred options.

import { Button } from "../../shared/components.tsx";
import type { ImportPlan, Options } from "../tools.gen.ts";
import { Field, Select, TextInput } from "./fields.tsx";
import { withSetting } from "./options.ts";
import type { Session } from "./session.ts";

type Choice = { argument: keyof Options; label: string; options: Record<string, string> };

const textChoices: Choice[] = [
  {
    argument: "separator",
    label: "Separator",
    options: { ",": "Comma", ";": "Semicolon", tab: "Tab", "|": "Vertical bar", none: "None" },
  },
  {
    argument: "encoding",
    label: "Encoding",
    options: {
      "utf-8": "UTF-8",
      "windows-1252": "Western",
      "windows-1250": "Central European",
      "windows-1251": "Cyrillic",
      "windows-1253": "Greek",
      "windows-1254": "Turkish",
      "windows-1255": "Hebrew",
      "windows-1256": "Arabic",
      "windows-1257": "Baltic",
      macintosh: "Mac Roman",
      shift_jis: "Japanese",
      gb18030: "Simplified Chinese",
      big5: "Traditional Chinese",
      "euc-kr": "Korean",
    },
  },
];

const valueChoices: Choice[] = [
  { argument: "decimal", label: "Numbers", options: { point: "1,234.5", comma: "1.234,5" } },
  { argument: "date_order", label: "Dates", options: { dmy: "Day first", mdy: "Month first", ymd: "Year first" } },
];

const inclusions = { omit: "Leave out", keep: "Keep" };

const rowChoices: Choice[] = [{ argument: "subtotals", label: "Subtotals", options: inclusions }];

const sheetChoices: Choice[] = [
  { argument: "hidden", label: "Hidden cells", options: inclusions },
  { argument: "merged", label: "Merged keys and years", options: { repeat: "Repeat", once: "Count once" } },
];

const lineSettings = [
  { argument: "header_row", label: "Header row (0: none)" },
  { argument: "first_row", label: "First row of data" },
  { argument: "last_row", label: "Last row of data" },
] as const;

export function Settings({ plan, session }: { plan: ImportPlan | null; session: Session }) {
  const { answers } = session;
  const format = plan?.format ?? "";
  const set = (setting: Options) => session.edit({ answers: withSetting(answers, setting) });
  const isJSON = format.startsWith("JSON");
  const formatChoices = format === "xlsx" ? sheetChoices : textChoices;
  const choices = [...(isJSON ? [] : formatChoices), ...rowChoices, ...valueChoices];
  return (
    <fieldset class="settings" aria-label="Settings">
      {!isJSON &&
        lineSettings.map(({ argument, label }) => (
          <Field key={argument} label={label}>
            <TextInput
              inputMode="numeric"
              placeholder={argument === "header_row" && plan?.total ? `Automatic: ${plan.header_row}` : "Automatic"}
              value={`${answers[argument] ?? ""}`}
              onCommit={(text) => /^\d{0,9}$/.test(text) && set({ [argument]: text ? Number(text) : undefined })}
            />
          </Field>
        ))}
      {choices.map(({ argument, label, options }) => (
        <Field key={argument} label={label}>
          <Select
            value={`${answers[argument] ?? ""}`}
            options={[["", "Automatic"], ...Object.entries(options)]}
            onChange={(value) => set({ [argument]: value || undefined })}
          />
        </Field>
      ))}
      <Button variant="quiet" icon="refresh" onClick={() => session.edit({ answers: {} })}>
        Reset all
      </Button>
    </fieldset>
  );
}
