// A duel: each fighter's actions along the ticks, with its hp and fp beside them.

import { KIND_COLOURS } from "board";
import { freshPen } from "dom";
import { pulseOf } from "marks";

const MARGIN = 20;
/** A duel opens with at least this many, which leaves room for the names of actions. */
const PIXELS_A_TICK = 16;
/** From the top and the bottom, the room for a fighter's name. */
const CAPTION = 30;
const INK = "#e8e8e2";
const FAINT = "#9aa3b2";

export class Timeline {
  constructor(canvas, film) {
    Object.assign(this, { canvas, film });
    this.spans = film.frames[0].figures.map((_, agent) => {
      const spans = [];
      film.frames.slice(0, -1).forEach((frame, index) => {
        const [busy, last, to] = [film.activity(agent, index), spans.at(-1), film.frames[index + 1].tick];
        if (!busy) return;
        if (last?.to === frame.tick && last.name === busy.name && (busy.kind === "stunned" || last.from === busy.from)) last.to = to;
        else spans.push({ ...busy, from: frame.tick, to });
      });
      return spans;
    });
    this.fit();
    this.magnification = null;
  }

  fit() {
    Object.assign(this, { magnification: 1, panned: 0 });
  }

  /** Pixels to a tick when the whole duel fits. */
  get fittedStep() {
    return Math.max(this.canvas.clientWidth - 2 * MARGIN, 1) / Math.max(this.film.lastTick, 1);
  }

  zoom(factor) {
    this.magnification = Math.min(Math.max((factor * this.step) / this.fittedStep, 0.5), Math.max(128 / this.fittedStep, 2));
  }

  pan([across]) {
    this.panned -= across;
  }

  /** A click goes to a tick, and selects the fighter on that side. */
  pick([x, y]) {
    return { selected: { agent: Number(y > this.canvas.clientHeight / 2) }, time: Math.round((x - this.left) / this.step) };
  }

  draw(moment) {
    const { pen, width, height } = freshPen(this.canvas);
    const room = width - 2 * MARGIN;
    this.pen = pen;
    this.step = this.magnification ? this.magnification * this.fittedStep : Math.max(this.fittedStep, PIXELS_A_TICK);
    // The view follows the present tick, and panning moves it from there until the tick changes.
    if (moment.time !== this.time) Object.assign(this, { time: moment.time, panned: 0 });
    const within = (pixels) => Math.max(0, Math.min(pixels, this.film.lastTick * this.step - room));
    const followed = within(moment.time * this.step - room / 2);
    this.panned = within(followed + this.panned) - followed;
    this.left = MARGIN - followed - this.panned;
    pen.textBaseline = "middle";
    const every = 5 * Math.ceil(10 / this.step);
    for (let tick = 0; tick <= this.film.lastTick; tick += every) {
      this.box(this.x(tick), CAPTION, 1, height - 2 * CAPTION, "#262b34");
      this.write(tick, this.x(tick), height / 2, FAINT, "center");
    }
    for (const [agent, way] of [[0, -1], [1, 1]]) this.drawFighter(agent, moment, (distance) => height / 2 + way * distance, height / 2, width);
    this.box(this.x(moment.time) - 1, CAPTION, 2, height - 2 * CAPTION, INK);
  }

  x(tick) {
    return this.left + tick * this.step;
  }

  box(x, y, width, height, colour, opacity = 1) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: opacity });
    this.pen.fillRect(x, y, width, height);
  }

  write(text, x, y, colour, textAlign = "left", font = "12px") {
    Object.assign(this.pen, { fillStyle: colour, textAlign, globalAlpha: 1, font: `${font} system-ui, sans-serif` });
    this.pen.fillText(text, x, y);
  }

  measure(text, font) {
    this.pen.font = `${font} system-ui, sans-serif`;
    return this.pen.measureText(text).width;
  }

  /** `y` turns a distance from the middle into a height, so that the two fighters mirror each other. */
  drawFighter(agent, { frame, time }, y, half, width) {
    const { film } = this;
    const [{ body, name }, { colour, mind }, figure] = [film.agents[agent], film.factionOf(agent), frame.figures[agent]];
    const lane = Math.min(half / 7, 46);
    const [floor, tall] = [lane + 36, half - lane - 36 - CAPTION - 4];
    const opacity = (tick) => (tick <= time ? 1 : 0.35);
    const inSight = (from, to) => this.x(to) >= 0 && this.x(from) <= width;
    film.frames.forEach(({ tick, figures }, index) => {
      const to = film.frames[index + 1]?.tick ?? tick + 0.25;
      if (!inSight(tick, to)) return;
      const [left, across] = [Math.round(this.x(tick)), Math.round(this.x(to)) - Math.round(this.x(tick))];
      const [hp, fp] = [figures[agent].hp / body.hp, figures[agent].fp / body.fp].map((share) => y(floor + tall * share));
      this.box(left, y(floor), across, hp - y(floor), colour, 0.3 * opacity(tick));
      this.box(left, hp - 1, across, 2, colour, opacity(tick));
      this.box(left, fp - 1, across, 2, KIND_COLOURS.rest, 0.8 * opacity(tick));
      const before = y(floor + (tall * (film.frames[index - 1] ?? { figures }).figures[agent].fp) / body.fp);
      this.box(left, before, 1, fp - before, KIND_COLOURS.rest, 0.8 * opacity(tick));
    });
    for (const span of this.spans[agent].filter(({ from, to }) => inSight(from, to))) {
      const across = Math.max((span.to - span.from) * this.step - 2, 1);
      this.box(this.x(span.from) + 1, y(10), across, y(10 + lane) - y(10), KIND_COLOURS[span.kind], opacity(span.from));
      const label = [span.name, span.name.slice(0, 4), span.name[0]].find((text) => this.measure(text, "600 12px") < across) ?? "";
      this.write(label, this.x(span.from) + 1 + across / 2, y(10 + lane / 2), "#14171c", "center", "600 12px");
    }
    let taken = -Infinity;
    for (const blow of film.events.filter((event) => (pulseOf(event) ? event.agent : event.target) === agent && inSight(event.tick, event.tick))) {
      const hurt = blow.blocked ? `(${blow.damage ? `−${blow.damage}` : 0})` : `−${blow.damage}${blow.critical ? "!" : ""}`;
      const text = { struck: hurt, missed: "miss", healed: `+${blow.hp}`, poisoned: `−${blow.hp}`, regenerated: `+${blow.hp}` }[blow.event];
      // A blow that would overprint the last one is left to the log.
      const reach = text ? this.measure(text, "700 12px") / 2 + 2 : Infinity;
      if (!text || this.x(blow.tick) - reach < taken) continue;
      taken = this.x(blow.tick) + reach;
      this.write(text, this.x(blow.tick), y(lane + 23), blow.tick <= time && blow.event !== "missed" ? INK : FAINT, "center", "700 12px");
    }
    const [font, row, hp, fp] = ["700 14px", y(half - CAPTION / 2), `${figure.hp}/${body.hp} hp`, `${figure.fp}/${body.fp} fp`];
    const hpEnd = width - MARGIN - this.measure(fp, font) - 16;
    const room = hpEnd - this.measure(hp, font) - 16 - MARGIN;
    const notes = (figure.notes ?? []).map((note) => `, ${note}`).join("");
    const caption = [`${name}: ${body.name}, played by ${mind}${notes}`, `${name}: ${body.name}${notes}`, `${name}: ${body.name}`, name].find((text) => this.measure(text, font) < room);
    this.write(caption ?? "", MARGIN, row, colour, "left", font);
    this.write(hp, hpEnd, row, colour, "right", font);
    this.write(fp, width - MARGIN, row, KIND_COLOURS.rest, "right", font);
  }
}
