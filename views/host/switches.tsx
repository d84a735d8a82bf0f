import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useState } from "preact/hooks";
import { Button, Segmented } from "../shared/components.tsx";
import {
  type Behaviour,
  capabilityLabels,
  type Preset,
  presets,
  quirkLabels,
  type Replay,
  replayLabels,
  type Switch,
} from "./behaviour.ts";
import type { Settings } from "./settings.ts";

const widths = [320, 480, 720];
const modeLabels = { inline: "Inline", fullscreen: "Fullscreen", pip: "Picture in picture" };

interface Props {
  settings: Settings;
  mode: McpUiDisplayMode;
  modes: McpUiDisplayMode[];
  onSettings(settings: Settings): void;
  onMode(mode: McpUiDisplayMode): void;
}

/** The controls that configure the simulated host. */
export function Switches({ settings, mode, modes, onSettings, onMode }: Props) {
  const { host, width } = settings;
  const [isOpen, setOpen] = useState(false);
  const updateHost = (part: Partial<Behaviour>) => onSettings({ ...settings, host: { ...host, ...part } });
  const preset = Object.entries(presets).find(
    ([, { behaviour }]) => JSON.stringify(behaviour) === JSON.stringify(host),
  );
  const applyPreset = (name: Preset) =>
    onSettings({ ...settings, host: presets[name].behaviour, width: presets[name].width });

  const renderCheckboxes = (labels: Partial<Record<Switch, string>>) =>
    Object.entries(labels).map(([name, label]) => (
      <label key={name}>
        <input
          type="checkbox"
          checked={host[name as Switch]}
          onChange={(event) => updateHost({ [name]: event.currentTarget.checked })}
        />
        {label}
      </label>
    ));

  return (
    <div class="switches">
      <div class="row">
        <label class="preset">
          <span class="soft">Host</span>
          <select
            class="input"
            value={preset?.[0] ?? ""}
            onChange={(event) => applyPreset(event.currentTarget.value as Preset)}
          >
            {!preset && <option value="">Custom host</option>}
            {Object.entries(presets).map(([name, { title }]) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        </label>
        <Button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Capabilities
        </Button>
        <div class="row fit">
          <Segmented
            label="Width"
            value={String(width)}
            options={[...new Set([...widths, width])]
              .sort((a, b) => a - b)
              .map((pixels) => ({ value: String(pixels), label: `${pixels} px` }))}
            onChange={(pixels) => onSettings({ ...settings, width: Number(pixels) })}
          />
          <Segmented
            label="Display mode"
            value={mode}
            options={modes.map((value) => ({ value, label: modeLabels[value] }))}
            onChange={onMode}
          />
        </div>
      </div>
      {isOpen && (
        <div class="switch-groups">
          <fieldset>
            <legend>The host offers</legend>
            {renderCheckboxes(capabilityLabels)}
          </fieldset>
          <fieldset>
            <legend>Its quirks</legend>
            {renderCheckboxes(quirkLabels)}
          </fieldset>
          <fieldset>
            <legend>A reopened card gets</legend>
            {Object.entries(replayLabels).map(([replay, label]) => (
              <label key={replay}>
                <input
                  type="radio"
                  name="replay"
                  checked={host.replay === replay}
                  onChange={() => updateHost({ replay: replay as Replay })}
                />
                {label}
              </label>
            ))}
          </fieldset>
        </div>
      )}
    </div>
  );
}
