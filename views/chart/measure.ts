const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
let currentFont = "";

/** Returns the width of `text` in pixels. `font` is a CSS font shorthand. */
export function measureTextWidth(text: string, font: string): number {
  if (font !== currentFont) context.font = currentFont = font;
  return context.measureText(text).width;
}
