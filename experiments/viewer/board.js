// The hex board. It is drawn in cell widths, under a camera.

import { freshPen } from "dom";
import { control } from "influence";
import { marksOf, pulseOf } from "marks";
import { fieldOfView, longestSight } from "sight";

const ROW = Math.sqrt(3) / 2;
const TRAIL_TICKS = 20;
/** In pixels. */
const SMALLEST_TEXT = 8;
const INK = "#f4f4ee";
const DARK = "#14171c";
export const KIND_COLOURS = {
  attack: "#ff7a59", guard: "#8fc7ff", rest: "#f0c850", heal: "#70d670", boost: "#c77ddb", reload: "#c9b79c", stunned: "#ff4fa3", move: "#9aa3b2",
};

const middle = ([x, y]) => [x + (y % 2) / 2, y * ROW];

function addHexagon(path, place, radius = 0.5 / ROW) {
  const [x, y] = middle(place);
  for (let corner = 0; corner <= 6; corner++) {
    const angle = (corner * Math.PI) / 3;
    path[corner ? "lineTo" : "moveTo"](x + radius * Math.sin(angle), y + radius * Math.cos(angle));
  }
  return path;
}

const hexagons = (places, radius) => places.reduce((path, place) => addHexagon(path, place, radius), new Path2D());

/** The edges of these cells that no two of them share. */
function outline(places) {
  const [path, held] = [new Path2D(), new Set(places.map(String))];
  for (const [x, y] of places) {
    const [left, [across, down]] = [x - 1 + (y % 2), middle([x, y])];
    const around = [[left + 1, y + 1], [x + 1, y], [left + 1, y - 1], [left, y - 1], [x - 1, y], [left, y + 1]];
    around.forEach((neighbour, side) => {
      if (held.has(String(neighbour))) return;
      for (const [draw, corner] of [["moveTo", side], ["lineTo", side + 1]]) {
        path[draw](across + (0.5 / ROW) * Math.sin((corner * Math.PI) / 3), down + (0.5 / ROW) * Math.cos((corner * Math.PI) / 3));
      }
    });
  }
  return path;
}

export class Board {
  constructor(canvas, film) {
    const { map } = film;
    Object.assign(this, { canvas, film, map });
    this.places = map.cells.map((_, cell) => [cell % map.width, Math.floor(cell / map.width)]);
    this.grounds = map.terrains.map((terrain, index) => {
      const places = this.places.filter((_, cell) => map.cells[cell] === index);
      const raised = terrain.opaque || terrain.cover > 0;
      return { terrain, path: hexagons(places, 0.555), top: raised && hexagons(places, terrain.opaque ? 0.4 : 0.27) };
    });
    this.goals = map.zones.flatMap(([name, places], zone) => {
      const wanting = film.factions.filter(({ objectives }) => objectives.some(([, about]) => about === zone));
      return wanting.length ? [{ name, places, path: outline(places), colour: wanting.length > 1 ? INK : wanting[0].colour }] : [];
    });
    const bodies = [...new Set(film.agents.flatMap(({ body }) => body?.name ?? []))];
    this.initials = new Map();
    for (const [first, ...rest] of bodies) {
      // A body that shares its first letter also has the first of its others that tells it apart.
      const [capital, isShared] = [first.toUpperCase(), bodies.filter((other) => other.startsWith(first)).length > 1];
      const free = rest.filter((letter) => letter.trim()).map((letter) => capital + letter).find((letters) => ![...this.initials.values()].includes(letters));
      this.initials.set(first + rest.join(""), (isShared && free) || capital);
    }
    this.fit();
  }

  fit() {
    this.magnification = 1;
    this.centre = [(this.map.width - 0.5) / 2, ((this.map.height - 1) * ROW) / 2];
  }

  /** Pixels to a cell's width. Asking the canvas for its size is slow, so `draw` does. */
  get scale() {
    return this.magnification * this.fittedScale;
  }

  toBoard([x, y]) {
    const { clientWidth, clientHeight } = this.canvas;
    return [this.centre[0] + (x - clientWidth / 2) / this.scale, this.centre[1] + (y - clientHeight / 2) / this.scale];
  }

  /** What is under the pixel `about` stays there. */
  zoom(factor, about = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const before = this.toBoard(about);
    this.magnification = Math.min(Math.max(this.magnification * factor, 0.5), Math.max(this.map.width, this.map.height) / 3);
    this.centre = this.toBoard(about).map((after, axis) => this.centre[axis] + before[axis] - after);
  }

  pan(pixels) {
    this.centre = this.centre.map((along, axis) => along - pixels[axis] / this.scale);
  }

  /** What a click selects. */
  pick(pixel, moment) {
    const [x, y] = this.toBoard(pixel);
    const away = (place) => Math.hypot(middle(place)[0] - x, middle(place)[1] - y);
    const place = this.places.reduce((best, other) => (away(other) < away(best) ? other : best));
    return away(place) > 0.6 ? { selected: null } : this.pickAt(place, moment);
  }

  /** Selects the cell that is so many columns and rows from the selection, or with none the middle one. */
  moveCursor(steps, { frame, view, selected }) {
    const sizes = [this.map.width, this.map.height];
    const from = selected?.place ?? (selected && view.showsAgent(selected.agent) && frame.figures[selected.agent]?.place);
    const place = sizes.map((size, axis) => (from ? Math.min(Math.max(from[axis] + steps[axis], 0), size - 1) : size >> 1));
    if (this.magnification > 1) this.centre = middle(place);
    return { selected: { place } };
  }

  /** Selects the combatant in a cell, or if that is selected already, the cell. */
  pickAt(place, { frame, view, selected }) {
    const agent = frame.figures.findIndex((one, index) => one.present && String(one.place) === String(place) && view.showsAgent(index));
    return { selected: agent < 0 || agent === selected?.agent ? { place } : { agent } };
  }

  draw(moment) {
    const { pen, width, height } = freshPen(this.canvas);
    const { frame, view, selected } = moment;
    this.pen = pen;
    this.fittedScale = Math.min(width / (this.map.width + 1.2), height / (this.map.height * ROW + 0.9));
    // A zoomed view follows the selected combatant, and panning moves it from there until the moment changes.
    const followed = String([selected?.agent, moment.time, this.magnification]);
    const canFollow = frame.figures[selected?.agent]?.present && view.showsAgent(selected.agent) && this.magnification > 1;
    if (canFollow && followed !== this.followed) this.centre = this.spot(selected.agent, moment);
    this.followed = followed;
    const { scale, centre } = this;
    const camera = new DOMMatrix().scale(devicePixelRatio).translate(width / 2, height / 2).scale(scale).translate(-centre[0], -centre[1]);
    pen.resetTransform();
    pen.drawImage(this.terrainUnder(camera), 0, 0);
    pen.setTransform(camera);
    Object.assign(pen, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    if (moment.influence) this.drawInfluence(moment);
    this.drawGround(moment);
    const shown = [...frame.figures.keys()].filter((agent) => !this.film.agents[agent].absent && view.showsAgent(agent));
    const living = shown.filter((agent) => frame.figures[agent].present);
    shown.filter((agent) => frame.figures[agent].hp === 0).forEach((agent) => this.drawFallen(agent, frame));
    frame.things.filter(({ place }) => view.showsPlace(place)).forEach(({ place, flag }) => this.drawThing(middle(place), flag));
    if (moment.trails) living.filter((agent) => view.showsOrdersOf(agent)).forEach((agent) => this.drawTrail(agent, moment));
    if (moment.orders) living.filter((agent) => view.showsOrdersOf(agent)).forEach((agent) => this.drawOrder(agent, moment, living));
    living.forEach((agent) => this.drawAim(agent, moment));
    living.forEach((agent) => this.drawCombatant(agent, moment));
    this.drawBlows(moment);
  }

  fill(path, colour, opacity = 1) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: opacity });
    this.pen.fill(path);
  }

  stroke(path, colour, width, opacity = 1, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
    this.pen.setLineDash(dashes);
    this.pen.stroke(path);
  }

  /** Text too small to read is left out. Browsers round tiny fonts, so it is set large and scaled down. */
  write(text, [x, y], size, colour, edged = false) {
    if (size * this.scale < SMALLEST_TEXT - 0.01) return;
    const { pen } = this;
    pen.save();
    pen.translate(x, y);
    pen.scale(size / 20, size / 20);
    pen.setLineDash([]);
    Object.assign(pen, { font: "700 20px system-ui, sans-serif", fillStyle: colour, strokeStyle: DARK, lineWidth: 4, globalAlpha: 1 });
    if (edged) pen.strokeText(text, 0, 1);
    pen.fillText(text, 0, 1);
    pen.restore();
  }

  /** A body's letters do not shrink past reading until their cell is too small to hold them. */
  writeInitials(body, spot, size, colour) {
    this.write(this.initials.get(body.name), spot, Math.max(size, Math.min(SMALLEST_TEXT / this.scale, 0.75)), colour);
  }

  /** Terrain is the slowest part to draw, so it is kept until the camera moves. */
  terrainUnder(camera) {
    if (this.kept?.camera === String(camera)) return this.kept.image;
    const image = new OffscreenCanvas(this.canvas.width || 1, this.canvas.height || 1);
    const pen = image.getContext("2d");
    pen.setTransform(camera);
    for (const { terrain, path, top } of this.grounds) {
      Object.assign(pen, { fillStyle: terrain.colour }).fill(path);
      if (top) Object.assign(pen, { fillStyle: terrain.opaque ? `${DARK}4c` : `${INK}29` }).fill(top);
    }
    this.kept = { camera: String(camera), image };
    return image;
  }

  drawInfluence({ frame, view }) {
    const cells = control(this.film, frame, view);
    const [greatest, shades] = [cells.reduce((most, { lead }) => Math.max(most, lead), 0), new Map()];
    for (const { cell, faction, lead } of cells) {
      const shade = faction.colour + (16 * Math.ceil(11 * Math.sqrt(lead / greatest))).toString(16);
      shades.set(shade, addHexagon(shades.get(shade) ?? new Path2D(), this.places[cell]));
    }
    shades.forEach((path, shade) => this.fill(path, shade));
  }

  drawGround({ view, selected }) {
    const lit = selected?.place ? new Set(fieldOfView(this.map, longestSight(this.map), selected.place)) : null;
    const dark = this.places.filter((place, cell) => (lit && !lit.has(cell)) || !view.showsPlace(place));
    if (dark.length) this.fill(hexagons(dark), DARK, 0.62);
    for (const { name, places, path, colour } of this.goals) {
      this.stroke(path, colour, 0.07, 0.9);
      this.write(name, middle(places[0]), 0.3, colour, true);
    }
    if (selected?.place) {
      this.stroke(hexagons([selected.place]), INK, 0.08);
      for (const cell of lit) this.write(this.places[cell].join(","), middle(this.places[cell]), 0.24, "#ffffff90");
    }
  }

  /** Where a combatant is drawn, which between two frames is between two cells. */
  spot(agent, { frame, index, time }) {
    const next = this.film.frames[index + 1] ?? frame;
    const [from, to] = [frame, next].map(({ figures }) => middle(figures[agent].place));
    const share = Math.hypot(to[0] - from[0], to[1] - from[1]) > 1.5 ? 0 : Math.max(0, 1 - (next.tick - time));
    return from.map((along, axis) => along + (to[axis] - along) * share);
  }

  drawFallen(agent, frame) {
    const [x, y] = middle(frame.figures[agent].place);
    this.stroke(new Path2D(`M${x - 0.14} ${y - 0.14}l.28 .28m0 -.28l-.28 .28`), this.film.factionOf(agent).colour, 0.08, 0.55);
  }

  drawThing([x, y], flag) {
    const path = new Path2D(flag ? `M${x - 0.15} ${y + 0.3}v-.62l.45 .17l-.45 .17` : `M${x} ${y - 0.17}l.17 .17l-.17 .17l-.17 -.17z`);
    this.stroke(path, flag ? INK : DARK, 0.06);
    this.fill(path, flag ? INK : KIND_COLOURS.rest);
  }

  drawTrail(agent, moment) {
    const path = new Path2D();
    let last = this.spot(agent, moment);
    path.moveTo(...last);
    for (let index = moment.index; index >= 0 && this.film.frames[index].tick > moment.time - TRAIL_TICKS; index--) {
      const spot = middle(this.film.frames[index].figures[agent].place);
      path[Math.hypot(spot[0] - last[0], spot[1] - last[1]) > 1.5 ? "moveTo" : "lineTo"](...spot);
      last = spot;
    }
    this.stroke(path, this.film.factionOf(agent).colour, 0.08, 0.5);
  }

  drawOrder(agent, moment, living) {
    const { order, commander } = moment.frame.figures[agent];
    if (!order || !(commander || agent === moment.selected?.agent)) return;
    const [[x, y], { colour }] = [middle(order[1]), this.film.factionOf(agent)];
    this.stroke(new Path2D(`M${this.spot(agent, moment)}L${x} ${y}`), colour, 0.05, 0.9, [0.12, 0.16]);
    this.stroke(hexagons([order[1]], 0.5), colour, 0.05, 0.9);
    const covers = ([across, down]) => Math.abs(across - x) < 1.2 && Math.abs(down - y - 0.8) < 0.5;
    if (living.some((other) => covers(this.spot(other, moment)))) return;
    this.write(order[0].replace("_", " "), [x, y + 0.66], 0.28, colour, true);
  }

  /** The cells within `area` steps of a cell. */
  around([x, y], area) {
    return this.places.filter(([column, row]) => {
      const [q, r] = [column - (row >> 1) - x + (y >> 1), row - y];
      return Math.max(Math.abs(q), Math.abs(r), Math.abs(q + r)) <= area;
    });
  }

  drawAim(agent, moment) {
    const { target = null, kind, name } = this.film.activity(agent, moment.index) ?? {};
    if (target === null || target === agent || !moment.view.showsAgent(target)) return;
    const { areas } = this.film.agents[agent].body;
    if (Object.hasOwn(areas, name)) this.stroke(outline(this.around(moment.frame.figures[target].place, areas[name])), KIND_COLOURS.attack, 0.05, 0.8, [0.1, 0.12]);
    this.stroke(new Path2D(`M${this.spot(agent, moment)}L${this.spot(target, moment)}`), kind === "attack" ? INK : KIND_COLOURS[kind], 0.03, 0.45);
  }

  drawCombatant(agent, moment) {
    const [figure, { body }, [x, y]] = [moment.frame.figures[agent], this.film.agents[agent], this.spot(agent, moment)];
    const arc = (radius, share = 1) => {
      const path = new Path2D();
      path.arc(x, y - 0.05, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
      return path;
    };
    if (agent === moment.selected?.agent) this.stroke(hexagons([figure.place]), INK, 0.08);
    if (!this.film.acts(agent)) {
      this.fill(arc(0.24), DARK, 0.45);
      return this.writeInitials(body, [x, y - 0.05], 0.25, KIND_COLOURS.heal);
    }
    this.fill(arc(0.37), DARK, 0.85);
    // A small disc gives up its rim to its letters.
    this.fill(arc(this.scale < 26 ? 0.37 : 0.29), this.film.factionOf(agent).colour);
    this.writeInitials(body, [x, y - 0.05], 0.4 - 0.05 * this.initials.get(body.name).length, DARK);
    const busy = this.film.activity(agent, moment.index);
    if (busy && busy.kind !== "move") {
      const whole = ["guard", "stunned"].includes(busy.kind);
      const share = whole ? 1 : (moment.time - busy.from + 0.5) / (busy.until - busy.from + 0.5);
      this.stroke(arc(0.37, share), busy.kind === "attack" ? INK : KIND_COLOURS[busy.kind], 0.07, 1, busy.kind === "stunned" ? [0.06, 0.14] : []);
    }
    const bar = (top, height, share) => new Path2D(`M${x - 0.34} ${y + top}h${0.68 * share}v${height}h${-0.68 * share}z`);
    this.fill(bar(0.3, 0.17, 1), DARK);
    this.fill(bar(0.31, 0.09, figure.hp / body.hp), KIND_COLOURS.heal);
    this.fill(bar(0.41, 0.05, figure.fp / body.fp), KIND_COLOURS.rest);
    if (figure.commander) this.fill(new Path2D(`M${x - 0.16} ${y - 0.36}v-.2l.08 .09l.08 -.12l.08 .12l.08 -.09v.2z`), KIND_COLOURS.rest);
    if (figure.carrying) this.drawThing([x + 0.42, y - 0.25], true);
    marksOf(figure.notes).forEach(({ sign, colour }, place) => this.write(sign, [x - 0.42, y - 0.36 + 0.24 * place], 0.3, colour, true));
  }

  /** What has just happened. */
  drawBlows(moment) {
    const { frame, index, time, view } = moment;
    const totals = new Map();
    for (const { event, agent, target, damage, hp, area, tick } of this.film.frames[index - 1]?.events ?? []) {
      const pulse = time - tick < 2 && view.showsAgent(agent) && pulseOf({ event, hp });
      if (pulse) totals.set(agent, (totals.get(agent) ?? 0) + pulse);
      if (event === "burst" && time - tick < 2 && view.showsAgent(target)) this.fill(hexagons(this.around(frame.figures[target].place, area)), KIND_COLOURS.attack, 0.3);
      if (!["struck", "missed", "healed"].includes(event) || time - tick >= 2 || !view.showsAgent(target)) continue;
      const change = { struck: -damage, healed: hp, missed: 0 }[event];
      if (change) totals.set(target, (totals.get(target) ?? 0) + change);
      if (!view.showsAgent(agent) || agent === target) continue;
      const [from, to] = [agent, target].map((one) => this.spot(one, moment));
      const length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
      const along = (distance) => from.map((start, axis) => start + ((to[axis] - start) * distance) / length);
      const colour = { struck: "#ffe9a8", healed: KIND_COLOURS.heal, missed: KIND_COLOURS.move }[event];
      this.stroke(new Path2D(`M${along(0.33)}L${along(length - 0.3)}`), colour, change ? 0.09 : 0.05, 0.95, change ? [] : [0.08, 0.14]);
    }
    for (const [target, change] of totals) {
      if (!change) continue;
      const [x, y] = this.spot(target, moment);
      this.write(change > 0 ? `+${change}` : `−${-change}`, [x + 0.32, y - 0.42 - 0.15 * (time - frame.tick)], 0.42, change > 0 ? KIND_COLOURS.heal : "#ffe9a8", true);
    }
  }
}
