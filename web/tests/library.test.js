// Holds the WebAssembly module to the command's own results. HEXGYM names the binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Hexgym } from "../hexgym.js";

const bytes = readFileSync("target/wasm32-unknown-unknown/web/hexgym_c.wasm");
const hexgym = await Hexgym.load(bytes);
const folder = mkdtempSync(join(tmpdir(), "hexgym-"));
after(() => rmSync(folder, { recursive: true }));
const command = (...words) => JSON.parse(execFileSync(process.env.HEXGYM ?? "target/release/hexgym", [...words.map(String), "--json"], { encoding: "utf8", stdio: "pipe" }));

const [VECTORS, DECISIONS] = [1000, Number(process.env.HEXGYM_DECISIONS ?? 10_000)];
const CASES = readFileSync("c/tests/cases.txt", "utf8").trim().split("\n").map((line) => line.split(" "));
const units = readdirSync("examples/warband/units").map((name) => `examples/warband/units/${name}`);
const filesOf = (...paths) => Object.fromEntries(paths.filter((path) => path.includes("/")).map((path) => [path, readFileSync(path, "utf8")]));

/** Replays the command's test vectors choice by choice. Returns the mind's faction, and an episode that it plays in. */
function replayVectors(game, gameName, mind) {
  command("export", mind, "--game", gameName, "--vectors", join(folder, "vectors"), "--decisions", VECTORS);
  const rows = readFileSync(join(folder, "vectors"), "utf8").trim().split("\n").slice(1).map(JSON.parse);
  const [{ faction, senses }, episodes] = [game.agents[rows[0].agent], [game.episode(), game.episode()]];
  game.factions.forEach((_, other) => episodes[1].setMind(other, "random"));
  episodes.forEach((episode) => episode.setMind(faction, mind, filesOf(mind)));
  for (let [number, next] = [0, 0]; next < rows.length; number++) {
    const episode = episodes[number % 2];
    for (episode.start(0, number); episode.progress().status === "running" && next < rows.length; episode.step()) {
      for (const agent of episode.due()) {
        const [view, { action }, own] = [episode.view(agent), episode.ask(agent), game.agents[agent]];
        if (own.faction !== faction || own.senses.length !== senses.length || next === rows.length) continue;
        const row = rows[next++];
        assert.deepEqual([number, agent, action, view.senses], [row.episode, row.agent, row.action, Float32Array.from(row.senses)]);
      }
    }
  }
  return { faction, episode: episodes[0] };
}

/** How many episodes give a faction over `least` decisions, going by a sample. */
function countEpisodes(game, episode, faction, least) {
  let [decisions, sampled] = [0, 0];
  for (; decisions < least / 20; sampled++) {
    for (episode.start(5, sampled); episode.progress().status === "running"; episode.step()) {
      decisions += episode.due().filter((agent) => game.agents[agent].faction === faction).length;
    }
  }
  return Math.ceil((1.1 * least * sampled) / decisions);
}

for (const [gameName, mind] of CASES) {
  test(`${mind} plays ${gameName} as in Rust`, () => {
    const game = hexgym.game(gameName, filesOf(gameName, ...units));
    const { faction, episode } = replayVectors(game, gameName, mind);
    // One other choice would change the random numbers of the rest of its episode, and so nearly always its length.
    const minds = game.factions.map((_, index) => (index === faction ? mind : "random"));
    minds.forEach((name, index) => episode.setMind(index, name, filesOf(name)));
    const episodes = countEpisodes(game, episode, faction, DECISIONS);
    const expected = command("eval", gameName, ...minds, "--seed", 5, "--episodes", episodes);
    let [wins, ticks] = [0, 0];
    for (let number = 0; number < episodes; number++) {
      episode.start(5, number);
      episode.run();
      const { winner, tick } = episode.progress();
      [wins, ticks] = [wins + (winner === 0), ticks + tick];
    }
    assert.deepEqual([wins, ticks], [expected.wins, Math.round(expected.mean_ticks * episodes)]);
  });
}

test("a mind takes senses, and a board can be set", () => {
  const duel = hexgym.game("duel:soldier,soldier");
  const [{ senses, actions }, mind] = [duel.agents[0], duel.mind("m.toml", 0, { "m.toml": "kind = 'script'\nrule = [{ when = 'foe.action == smash', do = 'brace' }, { do = 'jab' }]" })];
  const [values, sense] = [duel.episode().view(0).senses, senses.indexOf("foe.action")];
  assert.equal(actions[mind.act(values, [...actions.keys()])], "jab");
  values[sense] = duel.category(0, sense, "smash");
  assert.equal(actions[mind.act(values, [...actions.keys()])], "brace");

  const episode = hexgym.game("skirmish-3v3").episode();
  const [board, rows] = [episode.units(), episode.map()];
  const [x, y] = [rows[0].findIndex((_, x) => rows[0][x].symbol + rows[0][x + 1].symbol === ".."), 0];
  episode.setBoard(board.map((unit, agent) => ({ ...unit, present: agent % 5 === 0, x: x + agent / 5, y, hp: agent ? 1 : unit.hp })));
  assert.equal(episode.ask(0).target, 5);
});

test("a mistake throws an error that names it, and the module goes on", () => {
  const game = hexgym.game("skirmish-3v3");
  const episode = game.episode();
  assert.throws(() => hexgym.game("s.toml", { "s.toml": "map = [" }), { code: "bad input", message: /s\.toml:1/ });
  assert.throws(() => episode.setMind(0, "veteren"), /did you mean `veteran`/);
  assert.throws(() => episode.ask(0.5), /not a whole number/);
  assert.throws(() => episode.ask(undefined), /not a whole number/);
  assert.throws(() => episode.view(99), /no agent 99/);
  assert.throws(() => game.mind("veteran", 0).act([1], [0]), /122 senses, not 1/);
  episode.run();
  episode.free();
  assert.throws(() => episode.step(), { code: "bad handle" });
});

test("a value of the wrong type is refused, and a file is found with or without `./`", () => {
  const game = hexgym.game("skirmish-3v3");
  const episode = game.episode();
  const calls = [() => episode.setMind("red", "veteran"), () => episode.setMind(0, 7), () => episode.start(), () => episode.ask("0"), () => game.mind("veteran", "0"), () => hexgym.game(3)];
  for (const call of calls) assert.throws(call, { code: "bad argument" });
  episode.setMind(0, "./m.toml", { "m.toml": "kind = 'script'\notherwise = 'veteran'" });
  episode.setBoard(episode.units().map(({ x, y, hp, fp }) => ({ x, y, hp, fp })));
  assert.ok(episode.units().every((unit) => unit.present));
});
