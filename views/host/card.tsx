import type {
  AppBridge,
  McpUiDisplayMode,
  McpUiHostContext,
  McpUiStyles,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../shared/components.tsx";
import { type Behaviour, fixedHeight, listDisplayModes } from "./behaviour.ts";
import { type Activity, mountView } from "./bridge.ts";
import type { Call } from "./call.ts";
import { useLatestView } from "./latest.ts";
import { hostName, type Server, type View } from "./server.ts";
import { readStyleVariables, type Theme } from "./theme.ts";
import "./card.css";

interface Props {
  server: Server;
  call: Call;
  view: View;
  title: string;
  host: Behaviour;
  theme: Theme;
  mode: McpUiDisplayMode;
  onMode(mode: McpUiDisplayMode): void;
  /** The card's maximum inline width; without it, the card fills its container. */
  width?: number;
  reopened?: boolean;
  /** True on the card's own page, and false in a simulated chat. */
  standalone?: boolean;
  onActivity?(activity: Activity): void;
}

/** A card narrower than this simulates a phone, and keeps its width in fullscreen. */
const phoneWidth = 480;

function buildHostContext({ call, host, theme, mode, standalone }: Props, frame: HTMLElement): McpUiHostContext {
  const { clientWidth: width, clientHeight: height } = frame;
  const isAutoHeight = mode === "inline" && !host.fixedHeight;
  const touch = host.touch || matchMedia("(pointer: coarse)").matches;
  return {
    toolInfo: { tool: call.tool },
    theme,
    styles: { variables: host.fewStyles ? ({ "--font-sans": "system-ui" } as McpUiStyles) : readStyleVariables() },
    displayMode: mode,
    availableDisplayModes: listDisplayModes(host),
    containerDimensions: isAutoHeight ? { width, maxHeight: host.maxHeight || undefined } : { width, height },
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: standalone ? hostName : `${hostName} playground`,
    platform: touch ? "mobile" : "web",
    deviceCapabilities: { touch, hover: !touch },
    safeAreaInsets: { top: 0, right: 0, bottom: 0, left: 0 },
  };
}

/** One mounted view. Theme, mode and width update in place; for another call, view or host, give it a new key. */
export function Card(props: Props) {
  const { title, host, mode, width, onMode } = props;
  const view = useLatestView(props.view);
  const frameRef = useRef<HTMLIFrameElement>(null);
  const [bridge, setBridge] = useState<AppBridge>();
  const [contentHeight, setContentHeight] = useState(160);

  useLayoutEffect(() => {
    const frame = frameRef.current as HTMLIFrameElement;
    const mounted = mountView(frame, {
      ...props,
      view,
      reopened: props.reopened ?? false,
      context: buildHostContext(props, frame),
      onReady: () => setBridge(mounted),
      onHeight: setContentHeight,
      onActivity: (activity) => props.onActivity?.(activity),
    });
    return () => {
      setBridge(undefined);
      void mounted.close();
    };
  }, [view, props.server]);

  useLayoutEffect(() => {
    const frame = frameRef.current as HTMLIFrameElement;
    const update = () => bridge?.setHostContext(buildHostContext(props, frame));
    update();
    const observer = new ResizeObserver(update);
    observer.observe(frame);
    return () => observer.disconnect();
  }, [bridge, props.theme, mode]);

  const isInline = mode === "inline";
  const height = host.fixedHeight ? fixedHeight : Math.min(contentHeight, host.maxHeight || contentHeight);
  return (
    <section
      class={`card ${mode}`}
      aria-label={title}
      aria-busy={!bridge}
      style={{ maxWidth: width && (isInline || width < phoneWidth) ? `${width}px` : undefined }}
      onKeyDown={(event) => event.key === "Escape" && onMode("inline")}
    >
      <header hidden={isInline}>
        <strong>{title}</strong>
        <Button onClick={() => onMode("inline")}>Back to the page</Button>
      </header>
      <iframe
        ref={frameRef}
        title={title}
        sandbox="allow-scripts"
        style={{ height: isInline ? `${height}px` : undefined }}
      />
    </section>
  );
}
