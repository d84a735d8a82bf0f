/** Strokes on a 16 by 16 grid. */
const paths = {
  alert: "M8 2.2 14.3 13.3H1.7ZM8 6.5v3M8 11.4v.1",
  chat: "M2.5 3h11v8H7l-3 2.5V11H2.5Z",
  check: "m3 8.5 3.2 3.2L13 4.8",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 4.8V8l2.2 1.4",
  close: "m4 4 8 8M12 4l-8 8",
  code: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  collapse: "M13.5 6.5h-4v-4M9.5 6.5 14 2M2.5 9.5h4v4M6.5 9.5 2 14",
  copy: "M5.5 5.5h8v8h-8ZM10.5 3v-.5h-8v8H3",
  down: "m4 6 4 4 4-4",
  download: "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10",
  edit: "m10.5 2.8 2.7 2.7-7.5 7.5-3.2.5.5-3.2Z",
  expand: "M9.5 2.5h4v4M13.5 2.5 9.3 6.7M6.5 13.5h-4v-4M2.5 13.5l4.2-4.2",
  external: "M9.5 2.5h4v4M13.5 2.5 7.5 8.5M11.5 9.5v4h-9v-9h4",
  info: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 7.5V11M8 5.1v.1",
  left: "m10 4-4 4 4 4",
  lock: "M3.5 7h9v6.5h-9ZM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  people:
    "M6 2.8a2.3 2.3 0 1 0 0 4.6 2.3 2.3 0 0 0 0-4.6ZM1.8 13.3a4.2 3.8 0 0 1 8.4 0M10.5 3a2.3 2.3 0 0 1 0 4.2M12 9.9a4 4 0 0 1 2.2 3.4",
  plus: "M8 3v10M3 8h10",
  refresh: "M13.3 9A5.4 5.4 0 1 1 12 4.4l1.3 1.4M13.5 2.5V6H10",
  right: "m6 4 4 4-4 4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4l3.1 3.1",
  sliders: "M2.5 5h11M2.5 11h11M6 3v4M10 9v4",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  up: "m4 10 4-4 4 4",
  zoomIn: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4l3.1 3.1M5 7h4M7 5v4",
  zoomOut: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4l3.1 3.1M5 7h4",
};

export type IconName = keyof typeof paths;

/** A decorative icon: one of the shared ones by name, or a view's own path. */
export function Icon(props: { name: IconName } | { path: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={"name" in props ? paths[props.name] : props.path} />
    </svg>
  );
}
