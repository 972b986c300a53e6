// A duel: each fighter's actions along the ticks, with its hp and fp beside them.

import { KIND_COLOURS } from "board";
import { freshPen } from "dom";

const MARGIN = 28;
const LANE = 46;
const FEWEST_PIXELS_A_TICK = 16;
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
  }

  fit() {
    this.magnification = 1;
  }

  zoom(factor) {
    this.magnification = Math.min(Math.max(this.magnification * factor, 0.05), 8);
  }

  pan() {}

  /** A click goes to a tick, and selects the fighter on that side. */
  pick([x, y]) {
    return { selected: { agent: Number(y > this.canvas.clientHeight / 2) }, time: Math.round((x - this.left) / this.step) };
  }

  draw(moment) {
    const { pen, width, height } = freshPen(this.canvas);
    const room = width - 2 * MARGIN;
    this.pen = pen;
    this.step = this.magnification * Math.max(room / Math.max(this.film.lastTick, 1), FEWEST_PIXELS_A_TICK);
    this.left = MARGIN - Math.max(0, Math.min(moment.time * this.step - room / 2, this.film.lastTick * this.step - room));
    pen.textBaseline = "middle";
    const every = 5 * Math.ceil(10 / this.step);
    for (let tick = 0; tick <= this.film.lastTick; tick += every) {
      this.box(this.x(tick), 56, 1, height - 112, "#262b34");
      this.write(tick, this.x(tick), height / 2, FAINT, "center");
    }
    for (const [agent, way] of [[0, -1], [1, 1]]) this.drawFighter(agent, moment, (distance) => height / 2 + way * distance, height / 2, width);
    this.write("Shaded: hp. Yellow line: fp. Blows taken: ! is critical, and ( ) is blocked.", MARGIN, height - 8, FAINT);
    this.box(this.x(moment.time) - 1, 56, 2, height - 112, INK);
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

  /** `y` turns a distance from the middle into a height, so that the two fighters mirror each other. */
  drawFighter(agent, { frame, time }, y, half, width) {
    const { film } = this;
    const [{ body, name }, { colour, mind }, figure] = [film.agents[agent], film.factionOf(agent), frame.figures[agent]];
    const [floor, tall] = [LANE + 46, half - LANE - 110];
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
      const across = (span.to - span.from) * this.step - 2;
      this.box(this.x(span.from) + 1, y(14), across, y(14 + LANE) - y(14), KIND_COLOURS[span.kind], opacity(span.from));
      this.pen.font = "600 12px system-ui, sans-serif";
      const label = [span.name, span.name.slice(0, 4), span.name[0]].find((text) => this.pen.measureText(text).width < across) ?? "";
      this.write(label, this.x(span.from) + 1 + across / 2, y(14 + LANE / 2), "#14171c", "center", "600 12px");
    }
    for (const blow of film.events.filter(({ target, tick }) => target === agent && inSight(tick, tick))) {
      const hurt = blow.blocked ? `(${blow.damage ? `−${blow.damage}` : 0})` : `−${blow.damage}${blow.critical ? "!" : ""}`;
      const text = { struck: hurt, missed: "miss", healed: `+${blow.hp}` }[blow.event];
      if (text) this.write(text, this.x(blow.tick), y(LANE + 30), blow.tick <= time && blow.event !== "missed" ? INK : FAINT, "center", "700 12px");
    }
    this.write(`${name}: ${body.name}, played by ${mind}`, MARGIN, y(half - 32), colour, "left", "700 15px");
    this.write(`${figure.hp}/${body.hp} hp`, width - MARGIN - 90, y(half - 32), colour, "right", "700 15px");
    this.write(`${figure.fp}/${body.fp} fp`, width - MARGIN, y(half - 32), KIND_COLOURS.rest, "right", "700 15px");
  }
}
