// The controls, and the moment that they choose.

import { Board } from "board";
import { byId } from "dom";
import { loadFilm } from "film";
import { Panels } from "panels";
import { View } from "sight";
import { Timeline } from "timeline";

const TICKS_A_SECOND = 5;
const ZOOM = 1.3;

const film = await loadFilm(byId("film").textContent);
const canvas = byId("stage");
const Picture = film.map ? Board : film.frames[0].figures.length ? Timeline : null;
const picture = Picture && new Picture(canvas, film);
const panels = new Panels(film, (selected) => change({ selected }));
const state = { time: 0, playing: false, selected: null };
/** The views of the present fog, by frame. */
let views = new Map();
let shown = {};

const membersOf = (faction) => [...film.agents.keys()].filter((agent) => film.agents[agent].faction === faction);

function viewAt(index) {
  const fog = byId("fog").value;
  if (!views.has(index)) views.set(index, new View(film, film.frames[index], fog === "" ? null : membersOf(Number(fog))));
  return views.get(index);
}

/** A selected combatant's own view lasts until it dies, and a leader's is its faction's. */
function followedView(frame) {
  const agent = state.selected?.agent;
  if (agent === undefined) return null;
  if (!film.agents[agent].body) return new View(film, frame, membersOf(film.agents[agent].faction));
  return frame.figures[agent].present ? new View(film, frame, [agent]) : null;
}

function now() {
  const index = film.indexAt(state.time);
  const frame = film.frames[index];
  const view = followedView(frame) ?? viewAt(index);
  return { ...state, index, frame, view, viewAt, trails: byId("trails").checked, orders: byId("orders").checked, influence: byId("influence").checked };
}

function change(changes = {}) {
  Object.assign(state, changes);
  state.time = Math.min(Math.max(state.time, 0), film.lastTick);
  state.playing &&= state.time < film.lastTick;
  const [moment, tick] = [now(), Math.floor(state.time)];
  picture?.draw(moment);
  byId("play").firstChild.textContent = state.playing ? "Pause" : "Play";
  if (shown.tick === tick && shown.selected === state.selected && shown.views === views) return;
  shown = { tick, selected: state.selected, views };
  panels.show(moment);
  byId("scrubber").value = tick;
  byId("tick").value = `tick ${tick} of ${film.lastTick}`;
  byId("result").textContent = tick === film.lastTick ? film.result : "";
  byId("text").textContent = moment.frame.text ?? "";
}

let lastClock = performance.now();
function animate(clock) {
  const seconds = Math.min(Math.max(clock - lastClock, 0) / 1000, 0.25);
  lastClock = clock;
  if (state.playing) change({ time: state.time + seconds * TICKS_A_SECOND * byId("speed").value });
  requestAnimationFrame(animate);
}

const go = (time) => change({ time, playing: false });

function choose(id, places, round) {
  const list = byId(id);
  const next = list.selectedIndex + places;
  list.selectedIndex = round ? next % list.length : Math.min(Math.max(next, 0), list.length - 1);
  list.dispatchEvent(new Event("change"));
}

function zoom(factor, about) {
  picture?.zoom(factor, about);
  change();
}

const buttons = {
  start: () => go(0),
  back: () => go(film.frames.findLast(({ tick }) => tick < state.time)?.tick ?? 0),
  play: () => change({ playing: !state.playing, time: state.time < film.lastTick ? state.time : 0 }),
  next: () => go(film.frames.find(({ tick }) => tick > state.time)?.tick ?? film.lastTick),
  end: () => go(film.lastTick),
  in: () => zoom(ZOOM),
  out: () => zoom(1 / ZOOM),
  fit() {
    picture?.fit();
    change();
  },
  clear: () => change({ selected: null }),
};
const keys = {
  home: buttons.start,
  arrowleft: buttons.back,
  " ": buttons.play,
  arrowright: buttons.next,
  end: buttons.end,
  pageup: () => go(Math.floor(state.time) - 10),
  pagedown: () => go(Math.floor(state.time) + 10),
  "[": () => choose("speed", -1),
  "]": () => choose("speed", 1),
  "+": buttons.in,
  "=": buttons.in,
  "-": buttons.out,
  0: buttons.fit,
  f: () => choose("fog", 1, true),
  t: () => byId("trails").click(),
  o: () => byId("orders").click(),
  i: () => byId("influence").click(),
  escape: buttons.clear,
};

for (const [id, act] of Object.entries(buttons)) byId(id).onclick = act;
addEventListener("keydown", (event) => {
  const act = keys[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
byId("scrubber").oninput = ({ target }) => go(Number(target.value));
byId("trails").onchange = byId("orders").onchange = () => change();
byId("influence").onchange = () => change({ selected: state.selected && { ...state.selected } });
byId("fog").onchange = () => {
  views = new Map();
  change({ selected: null });
};

let dragged = 0;
canvas.onpointerdown = () => (dragged = 0);
canvas.onpointermove = ({ buttons: held, movementX, movementY }) => {
  if (!held) return;
  dragged += Math.hypot(movementX, movementY);
  picture.pan([movementX, movementY]);
  change();
};
canvas.onclick = ({ offsetX, offsetY }) => dragged < 5 && change(picture.pick([offsetX, offsetY], now()));
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(ZOOM ** -Math.sign(event.deltaY), [event.offsetX, event.offsetY]);
};

byId("title").textContent = film.game;
byId("sides").textContent = film.factions.map(({ mind }) => mind).join(" against ");
byId("scrubber").max = film.lastTick;
if (film.map) byId("fog").append(...film.factions.map(({ name }, faction) => new Option(`what ${name} sees`, faction)));
for (const control of document.querySelectorAll(".board")) control.hidden = !film.map;
for (const control of document.querySelectorAll(".zoom, #stage")) control.hidden = !picture;
byId("text").hidden = Boolean(picture);
new ResizeObserver(() => change()).observe(canvas);
change();
requestAnimationFrame(animate);
