import { type Behaviour, presets, replayLabels, standard } from "./behaviour.ts";

/** The playground's settings. They are stored in the URL, so a configuration can be shared as a link. */
export interface Settings {
  theme: "system" | "light" | "dark";
  width: number;
  host: Behaviour;
}

const defaults = { theme: "system", width: presets.porthole.width, ...standard };

/** Reads settings from a query such as `host=chatgpt&theme=dark&links=false`, ignoring invalid values. */
export function readSettings(query: URLSearchParams): Settings {
  const base = Object.entries(presets).find(([name]) => name === query.get("host"))?.[1] ?? presets.porthole;
  const readChoice = <T extends string>(name: string, choices: T[]) => choices.find((c) => c === query.get(name));
  const readPixels = (name: string) => (/^\d{1,4}$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined);
  const switches = Object.entries(standard)
    .filter(([name, value]) => typeof value === "boolean" && readChoice(name, ["true", "false"]))
    .map(([name]) => [name, query.get(name) === "true"]);
  return {
    theme: readChoice("theme", ["light", "dark"]) ?? "system",
    width: readPixels("width") || base.width,
    host: {
      ...base.behaviour,
      ...Object.fromEntries(switches),
      replay: readChoice("replay", Object.keys(replayLabels)) ?? base.behaviour.replay,
      maxHeight: readPixels("maxHeight") ?? base.behaviour.maxHeight,
    },
  };
}

/** Returns the query for `readSettings`, with only the values that differ from the defaults. */
export function writeSettings({ host, ...rest }: Settings): URLSearchParams {
  const changed = Object.entries({ ...rest, ...host }).filter(
    ([name, value]) => value !== defaults[name as keyof typeof defaults],
  );
  return new URLSearchParams(changed.map(([name, value]) => [name, String(value)]));
}
