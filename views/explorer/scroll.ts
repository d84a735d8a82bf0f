import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const rowHeight = 20;

/** Browsers cap an element's height. Past this, a pixel of scrolling moves the rows by more than one. */
const maxHeight = 15_000_000;

/** Measures a box that scrolls through rows, of which it renders only the visible ones. */
export function useViewport() {
  const box = useRef<HTMLDivElement>(null);
  const widthProbe = useRef<HTMLSpanElement>(null); // ten columns wide
  const [size, setSize] = useState({ height: 0, columns: 0 });
  const [top, setTop] = useState(0);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const measure = () => {
      const column = (widthProbe.current?.getBoundingClientRect().width || 80) / 10;
      const columns = Math.floor(element.clientWidth / column) - 7; // less the gutter, a comma and the Copy button
      setSize({ height: element.clientHeight, columns: Math.max(20, Math.min(200, columns)) });
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  /** Returns the geometry of `total` rows at the current scroll position. */
  function getGeometry(total: number) {
    const height = Math.min(total * rowHeight, maxHeight);
    const scale = height < maxHeight ? 1 : (total * rowHeight - size.height) / (height - size.height);
    const offset = Math.max(0, Math.min(top, height - size.height)) * scale;
    return {
      height,
      first: Math.floor(offset / rowHeight),
      getRowTop: (row: number) => row * rowHeight - offset + offset / scale,
      /** Scrolls until `row` is visible, with `around` more rows on each side. */
      reveal(row: number, around = 0) {
        const minOffset = (row + 1 + around) * rowHeight - size.height;
        box.current?.scrollTo({ top: Math.min(Math.max(offset, minOffset), (row - around) * rowHeight) / scale });
      },
    };
  }

  const onScroll = () => setTop(box.current?.scrollTop ?? 0);
  return { box, widthProbe, onScroll, getGeometry, columns: size.columns, count: Math.ceil(size.height / rowHeight) };
}
