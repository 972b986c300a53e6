// Who is who, and what the picture's signs mean.

import { KIND_COLOURS } from "board";
import { make } from "dom";
import { marksIn } from "marks";

const coloured = (text, colour) => make("b", { className: "side", colour }, text);
const joined = (parts, between) => parts.flatMap((part, index) => (index ? [between, ...part] : part));

/** Each faction with its mind. Allies stand together. */
export function sides({ factions }) {
  const named = ({ name, mind, colour }) => [coloured(name, colour), ` (${mind})`];
  const teams = [...new Set(factions.map(({ team }) => team))];
  return joined(teams.map((team) => joined(factions.filter((one) => one.team === team).map(named), " allied with ")), " against ");
}

const swatch = (colour, meaning, className = "swatch") => make("li", {}, make("i", { className, colour }), meaning);
const sign = (text, meaning) => make("li", {}, make("b", {}, text), meaning);

/** `initials` has the letters that stand for each body on a board. */
export function legend(film, initials) {
  const kinds = new Set(film.agents.flatMap(({ body }) => Object.values(body?.kinds ?? {})));
  const doings = [...kinds, "stunned"].filter((kind) => kind !== "move");
  const bars = [swatch(film.map ? KIND_COLOURS.heal : "var(--faint)", film.map ? "hp" : "shaded area: hp", "bar"), swatch(KIND_COLOURS.rest, "fp", "bar")];
  if (!film.map) {
    const blows = [sign("−3", "damage taken"), sign("−3!", "critical"), sign("(−1)", "blocked")];
    return [...doings.map((kind) => swatch(KIND_COLOURS[kind], kind)), ...bars, ...blows];
  }
  const terrains = [...new Set(film.map.cells)].map((index) => film.map.terrains[index]);
  const seen = (test) => film.frames.some(test);
  return [
    ...[...initials].map(([body, letters]) => sign(letters, body)),
    ...doings.map((kind) => swatch(kind === "attack" ? "var(--ink)" : KIND_COLOURS[kind], kind, "ring")),
    ...bars,
    sign("✕", "fallen"),
    ...marksIn(film).map((mark) => sign(mark.sign, mark.meaning)),
    ...(film.events.some(({ event }) => event === "burst") ? [swatch(KIND_COLOURS.attack, "an attack's area")] : []),
    ...(seen(({ figures }) => figures.some(({ commander }) => commander)) ? [sign("♛", "commander")] : []),
    ...(seen(({ things }) => things.some(({ flag }) => flag)) ? [sign("⚑", "flag")] : []),
    ...(seen(({ things }) => things.some(({ flag }) => !flag)) ? [sign("◆", "food")] : []),
    ...terrains.map(({ name, colour, effects }) => Object.assign(swatch(colour, name), { title: effects })),
  ];
}
