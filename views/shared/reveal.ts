/** How long a host may take to resize the frame. */
const resizeDelayMs = 250;

/**
 * A `ref` callback that scrolls an element into view when it appears after a press. In a frame of fixed height it
 * could otherwise appear outside the viewport.
 */
export function reveal(element: Element | null): void {
  if (!element || !document.hasFocus()) return;
  setTimeout(() => {
    const { top, bottom } = element.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) element.scrollIntoView({ block: "nearest" });
  }, resizeDelayMs);
}
