// Elements are built from text nodes, never from markup, so a user's names stay text.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const { colour, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  if (colour) element.style.setProperty("--colour", colour);
  element.append(...children);
  return element;
}

/** Clears a canvas at the screen's own resolution, and gives a pen that draws in CSS pixels. */
export function freshPen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}
