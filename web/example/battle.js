// You command red by clicking, and a network that was trained in a league commands blue.

import { Hexgym } from "../hexgym.js";

const MODULE = "../../target/wasm32-unknown-unknown/web/hexgym_c.wasm";
const MIND = "../../minds/data/master/3v3.json";
const [PLAYER, ENEMY] = [0, 1];
const COLOURS = ["#e8552d", "#2f8fe8"];
const WIDTH = Math.sqrt(3);

const [prompt, board, buttons] = ["prompt", "board", "buttons"].map((id) => /** @type {Element} */ (document.getElementById(id)));

/** @param {string} path */
async function fetched(path) {
  const response = await fetch(path);
  if (response.ok) return response;
  throw new Error((prompt.textContent = `${path} is missing. Build the module, and serve the project's root folder.`));
}

const hexgym = await Hexgym.load(await (await fetched(MODULE)).arrayBuffer());
const game = hexgym.game("skirmish-3v3");
const episode = game.episode();
episode.setMind(ENEMY, "mind.json", { "mind.json": await (await fetched(MIND)).text() });

/** The player's units that have yet to choose in this step. @type {number[]} */
let waiting = [];
let battles = 0;

/** Draws a shape at a cell. @param {string} tag @param {{ x: number, y: number }} cell @param {Record<string, string | number>} attributes */
function draw(tag, { x, y }, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  const transform = `translate(${WIDTH * (x + (y % 2) / 2)} ${1.5 * y})`;
  for (const [name, value] of Object.entries({ ...attributes, transform })) shape.setAttribute(name, String(value));
  shape.textContent = text;
  return board.appendChild(shape);
}

/** @param {number} size */
const corners = (size) => [0, 1, 2, 3, 4, 5].flatMap((turn) => [Math.sin, Math.cos].map((along) => size * along((turn * Math.PI) / 3))).join();

/** @param {string} text @param {() => void} onclick */
const button = (text, onclick) => buttons.append(Object.assign(document.createElement("button"), { textContent: text, onclick }));

function drawBoard() {
  const rows = episode.map();
  board.setAttribute("viewBox", `-1 -1.1 ${WIDTH * (rows[0].length + 0.7)} ${1.5 * rows.length + 0.7}`);
  board.replaceChildren();
  rows.forEach((row, y) =>
    row.forEach(({ symbol, colour }, x) => {
      draw("polygon", { x, y }, { points: corners(1), fill: colour });
      if (symbol !== ".") draw("text", { x, y }, { class: "terrain" }, symbol);
    }),
  );
  episode.units().forEach((unit, agent) => {
    if (!unit.present) return;
    const { faction, actions } = game.agents[agent];
    draw("circle", unit, { r: 0.58, fill: COLOURS[faction], class: agent === waiting[0] ? "active" : "" });
    draw("text", unit, {}, String(unit.hp));
    if (unit.target >= 0) draw("text", unit, { y: 0.62, class: "doing" }, actions[unit.doing]);
  });
}

/** @param {number} agent */
function offerChoices(agent) {
  const [{ name, actions }, units] = [game.agents[agent], episode.units()];
  prompt.textContent = `Tick ${episode.progress().tick}. ${name} has ${units[agent].hp} hp and ${units[agent].fp} fp. Click a cell to step there, a ringed foe to attack it, or a button.`;
  for (const action of episode.view(agent).legal) {
    const [move, word] = [episode.preview(agent, action), actions[action]];
    const take = () => {
      episode.choose(agent, action);
      advance();
    };
    if (word.startsWith("step_") && move.x >= 0) draw("polygon", move, { points: corners(0.86), class: "step" }).onclick = take;
    else if (word.startsWith("attack_foe")) draw("circle", units[move.target], { r: 0.76, class: "target" }).onclick = take;
    else if (move.x < 0 || word === "close_in") button(word.replaceAll("_", " "), take);
  }
  // A unit that gets no choice is played by its faction's mind.
  button("let veteran choose", advance);
}

/** Goes on to the player's next unit, and steps the battle until there is one. */
function advance() {
  waiting.shift();
  while (waiting.length === 0 && episode.progress().status === "running") {
    episode.step();
    waiting = playersDue();
  }
  show();
}

const playersDue = () => episode.due().filter((agent) => game.agents[agent].faction === PLAYER);

function show() {
  const { status, tick, winner } = episode.progress();
  buttons.replaceChildren();
  drawBoard();
  if (status === "running") return offerChoices(waiting[0]);
  prompt.textContent = `${["It is a draw", "You win", "You lose"][winner + 1]} at tick ${tick}.`;
  button("play again", start);
}

function start() {
  episode.start(0, battles++);
  waiting = playersDue();
  show();
}

start();
