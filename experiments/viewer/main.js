// The controls, and the moment that they choose.

import { Board } from "board";
import { byId } from "dom";
import { loadFilm } from "film";
import { legend, sides } from "legend";
import { Log } from "log";
import { Panels } from "panels";
import { Eyes } from "sight";
import { Timeline } from "timeline";

const TICKS_A_SECOND = 5;
const ZOOM = 1.3;
const PAN_PIXELS = 60;

const film = await loadFilm(byId("film").textContent);
const canvas = byId("stage");
const Picture = film.map ? Board : film.frames[0].figures.length ? Timeline : null;
const picture = Picture && new Picture(canvas, film);
const panels = new Panels(film, (selected) => change({ selected }));
const log = new Log(film);
/** `fog` is the faction whose view was chosen, if one was. */
const state = { time: 0, playing: false, selected: null, fog: null };
/** The view control's entry for a combatant that is being followed. */
const following = Object.assign(new Option("", "followed"), { hidden: true });
const madeEyes = new Map();
let shown = {};

const membersOf = (faction) => [...film.agents.keys()].filter((agent) => film.agents[agent].faction === faction);

function eyesOf(agents) {
  if (!madeEyes.has(String(agents))) madeEyes.set(String(agents), new Eyes(film, agents));
  return madeEyes.get(String(agents));
}

/** A chosen fog always holds. Without one, a selected combatant's own view lasts until it dies, and a leader's is its faction's. */
function viewers(frame) {
  const agent = state.selected?.agent;
  if (state.fog !== null) return membersOf(state.fog);
  if (agent === undefined || !film.map) return null;
  if (!film.agents[agent].body) return membersOf(film.agents[agent].faction);
  return frame.figures[agent].present ? [agent] : null;
}

function now() {
  const index = film.indexAt(state.time);
  const frame = film.frames[index];
  const eyes = eyesOf(viewers(frame));
  return { ...state, index, frame, eyes, view: eyes.at(index), trails: byId("trails").checked, orders: byId("orders").checked, influence: byId("influence").checked };
}

function change(changes = {}) {
  Object.assign(state, changes);
  state.time = Math.min(Math.max(state.time, 0), film.lastTick);
  state.playing &&= state.time < film.lastTick;
  const [moment, tick] = [now(), Math.floor(state.time)];
  byId("play").firstChild.textContent = state.playing ? "Pause" : "Play";
  if (shown.tick !== tick || shown.selected !== state.selected || shown.eyes !== moment.eyes) showText(moment, tick);
  shown = { tick, selected: state.selected, eyes: moment.eyes };
  picture?.draw(moment);
}

function showText(moment, tick) {
  panels.show(moment);
  log.show(moment);
  following.hidden = state.fog !== null || !moment.view.fogged;
  following.text = following.hidden ? "" : `what ${film.agents[state.selected.agent].name} sees`;
  byId("fog").value = following.hidden ? (state.fog ?? "") : following.value;
  byId("scrubber").value = tick;
  byId("tick").value = `tick ${tick} of ${film.lastTick}`;
  byId("result").textContent = tick === film.lastTick ? film.result : "";
  byId("because").textContent = tick === film.lastTick && film.why ? `, as ${film.why}` : "";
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

function changeSpeed(places) {
  const list = byId("speed");
  list.selectedIndex = Math.min(Math.max(list.selectedIndex + places, 0), list.length - 1);
}

function nextFog() {
  const next = (state.fog ?? -1) + 1;
  if (film.map) change({ fog: next < film.factions.length ? next : null, selected: null });
}

/** Selects the next combatant in the roster, or the one before. */
function selectAlong(places) {
  const roster = [...film.agents.keys()].filter((agent) => !film.agents[agent].absent);
  const place = Math.max(roster.indexOf(state.selected?.agent), places > 0 ? -1 : 0);
  change({ selected: { agent: roster[(place + places + roster.length) % roster.length] } });
}

function pan(pixels) {
  picture?.pan(pixels);
  change();
}

const moveCursor = (steps) => film.map && change(picture.moveCursor(steps, now()));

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
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  "+": buttons.in,
  "=": buttons.in,
  "-": buttons.out,
  0: buttons.fit,
  f: nextFog,
  n: () => selectAlong(1),
  p: () => selectAlong(-1),
  w: () => moveCursor([0, -1]),
  a: () => moveCursor([-1, 0]),
  s: () => moveCursor([0, 1]),
  d: () => moveCursor([1, 0]),
  enter: () => state.selected?.place && change(picture.pickAt(state.selected.place, now())),
  "shift arrowleft": () => pan([PAN_PIXELS, 0]),
  "shift arrowright": () => pan([-PAN_PIXELS, 0]),
  "shift arrowup": () => pan([0, PAN_PIXELS]),
  "shift arrowdown": () => pan([0, -PAN_PIXELS]),
  t: () => byId("trails").click(),
  o: () => byId("orders").click(),
  i: () => byId("influence").click(),
  escape: buttons.clear,
};

/** The keys that a control keeps for itself while it has the focus. */
const OWN_KEYS = [
  ["button, summary, [type=checkbox]", /^( |enter)$/],
  ["select", /^( |enter|arrow\w+|home|end|page\w+)$/],
  ["aside > section", /^(home|end|page\w+)$/],
];

for (const [id, act] of Object.entries(buttons)) byId(id).onclick = act;
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const act = (event.shiftKey && keys[`shift ${key}`]) || keys[key];
  const isTheControls = OWN_KEYS.some(([controls, own]) => event.target.matches?.(controls) && own.test(key));
  if (!act || isTheControls || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
byId("scrubber").oninput = ({ target }) => go(Number(target.value));
byId("trails").onchange = byId("orders").onchange = () => change();
byId("influence").onchange = () => change({ selected: state.selected && { ...state.selected } });
byId("routine").onchange = () => log.show(now());
byId("fog").onchange = ({ target }) => change({ fog: target.value === "" ? null : Number(target.value), selected: null });

let dragged = 0;
canvas.onpointerdown = () => (dragged = 0);
canvas.onpointermove = ({ buttons: held, movementX, movementY }) => {
  if (!held) return;
  dragged += Math.hypot(movementX, movementY);
  pan([movementX, movementY]);
};
canvas.onclick = ({ offsetX, offsetY }) => dragged < 5 && change(picture.pick([offsetX, offsetY], now()));
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(ZOOM ** -Math.sign(event.deltaY), [event.offsetX, event.offsetY]);
};

byId("title").textContent = film.game;
byId("sides").append(...sides(film));
if (picture) byId("signs").append(...legend(film, picture.initials));
byId("scrubber").max = film.lastTick;
if (film.map) byId("fog").append(...film.factions.map(({ name }, faction) => new Option(`what ${name} sees`, faction)), following);
for (const control of document.querySelectorAll(".board")) control.hidden = !film.map;
for (const control of document.querySelectorAll(".zoom, #stage, #legend")) control.hidden = !picture;
byId("text").hidden = Boolean(picture);
new ResizeObserver(() => change()).observe(canvas);
change();
requestAnimationFrame(animate);
