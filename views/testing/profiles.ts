// The hosts that tests run under. docs/hosts.md says what a card does in each.
import assert from "node:assert/strict";
import { type Behaviour, type Preset, presets, standard } from "../host/behaviour.ts";

const inlineOnly = { fullscreen: false, pip: false };

/** Between them, these have every lack and quirk of the real hosts that can be seen in a card. */
const profiles = {
  phone: presets["claude-phone"],
  short: presets.chatgpt,
  inline: {
    width: 720,
    behaviour: { ...standard, ...inlineOnly, stripMeta: true, replay: "none", viewState: true, maxHeight: 720 },
  },
  harshest: {
    width: 320,
    behaviour: {
      ...standard,
      ...inlineOnly,
      downloads: false,
      links: false,
      messages: false,
      clipboard: false,
      advertiseNothing: true,
      stripMeta: true,
      stripStructured: true,
      fewStyles: true,
      fixedHeight: true,
      touch: true,
      replay: "empty",
      viewState: false,
    },
  },
} satisfies Record<string, { width: number; behaviour: Behaviour }>;

type Profile = keyof typeof profiles;

export type Imitated = Preset | Profile | Partial<Behaviour>;

/** The host that a test asked for, unless HOST_PROFILE puts every test under one profile. */
export function imitate(host: Imitated = "porthole", width?: number): { width: number; behaviour: Behaviour } {
  const forced = process.env.HOST_PROFILE;
  if (forced) {
    assert.ok(forced in profiles, `HOST_PROFILE must be one of ${Object.keys(profiles).join(", ")}`);
    const profile = profiles[forced as Profile];
    return { ...profile, width: Math.min(profile.width, width ?? Infinity) };
  }
  const chosen =
    typeof host === "string"
      ? { ...presets, ...profiles }[host]
      : { ...presets.porthole, behaviour: { ...standard, ...host } };
  return { ...chosen, width: width ?? chosen.width };
}
