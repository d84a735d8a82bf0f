import type { McpUiStyles, McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useLayoutEffect, useState } from "preact/hooks";

export type Theme = McpUiTheme;

/** Applies a choice of theme to the page and returns the effective theme, following the system's as it changes. */
export function useTheme(choice: Theme | "system"): Theme {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [dark, setDark] = useState(system.matches);
  useLayoutEffect(() => {
    system.onchange = () => setDark(system.matches);
    return () => {
      system.onchange = null;
    };
  }, [system]);

  const theme = choice !== "system" ? choice : dark ? "dark" : "light";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return theme;
}

/** Returns the standard style variables, from the page's own CSS tokens. Colours hold both themes. */
export function readStyleVariables(): McpUiStyles {
  const computed = getComputedStyle(document.documentElement);
  const readToken = (name: string) => computed.getPropertyValue(`--${name}`);
  const mapColours = (tokens: Record<string, string>, toneSuffix = "-given") => {
    const tones = ["info", "danger", "success", "warning"].map((tone) => [tone, tone + toneSuffix] as const);
    return Object.fromEntries([...Object.entries(tokens), ...tones].map(([role, name]) => [role, readToken(name)]));
  };
  const buildTypeScale = (sizes: Record<string, number>, leading: number) =>
    Object.fromEntries(
      Object.entries(sizes).flatMap(([step, pixels]) => [
        [`${step}-size`, `${pixels}px`],
        [`${step}-line-height`, String(leading)],
      ]),
    );

  const groups = {
    "color-background": {
      ...mapColours(
        { primary: "bg", secondary: "bg-soft", tertiary: "bg-strong", inverse: "bg-inverse", disabled: "bg-soft" },
        "-bg",
      ),
      ghost: "transparent",
    },
    "color-text": mapColours({
      primary: "text",
      secondary: "text-soft",
      tertiary: "text-soft",
      inverse: "text-inverse",
      ghost: "text-soft",
      disabled: "line-strong",
    }),
    "color-border": {
      ...mapColours({
        primary: "text-soft",
        secondary: "line-strong",
        tertiary: "line",
        inverse: "bg",
        disabled: "line",
      }),
      ghost: "transparent",
    },
    "color-ring": {
      ...mapColours({ primary: "ring", secondary: "text-soft", inverse: "bg" }),
      info: readToken("ring"),
    },
    font: { sans: readToken("sans"), mono: readToken("mono") },
    "font-weight": { normal: "400", medium: readToken("medium"), semibold: readToken("bold"), bold: "700" },
    "font-text": buildTypeScale({ xs: 12, sm: 14, md: 16, lg: 18 }, 1.45),
    "font-heading": buildTypeScale({ xs: 12, sm: 14, md: 16, lg: 20, xl: 24, "2xl": 28, "3xl": 36 }, 1.25),
    "border-radius": {
      xs: "4px",
      sm: readToken("radius-small"),
      md: readToken("radius"),
      lg: "12px",
      xl: "16px",
      full: "999px",
    },
    "border-width": { regular: "1px" },
    shadow: {
      hairline: readToken("hairline"),
      sm: readToken("lift-low"),
      md: readToken("lift"),
      lg: readToken("lift-high"),
    },
  };
  return Object.fromEntries(
    Object.entries(groups).flatMap(([group, values]) =>
      Object.entries(values).map(([name, value]) => [`--${group}-${name}`, value]),
    ),
  ) as McpUiStyles;
}
