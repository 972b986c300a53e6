// The roster, the selection and the event log.

import { byId, make } from "dom";
import { lastBy } from "film";
import { control } from "influence";
import { fieldOfView, longestSight } from "sight";

const LOG_LENGTH = 60;
/** A larger faction's members are shown by their numbers. */
const MOST_NAMED = 14;
const ROUTINE = new Set(["rested", "bumped", "reloaded"]);

export class Panels {
  constructor(film, select) {
    this.film = film;
    this.members = [];
    this.standings = film.factions.map(() => make("span", { className: "faint" }));
    const sections = film.factions.map(({ name, colour, objectives }, faction) => {
      const own = [...film.agents.keys()].filter((agent) => film.agents[agent].faction === faction);
      const many = own.length > MOST_NAMED;
      for (const agent of own) {
        const { name: whole, body, number } = film.agents[agent];
        const short = many ? (body ? body.name[0].toUpperCase() + number : "lead") : whole.replace(`${name}-`, "");
        const properties = { className: "member", title: whole, colour, onclick: () => select({ agent }) };
        this.members[agent] = make("button", properties, make("span", {}, short), make("span", {}));
      }
      const heading = make("h2", {}, name, " ", this.standings[faction]);
      heading.style.color = colour;
      const aims = make("p", { className: "faint" }, objectives.map(([words]) => words).join(", or "));
      return make("section", {}, heading, aims, make("div", { className: many ? "members many" : "members" }, ...own.map((agent) => this.members[agent])));
    });
    byId("roster").append(...sections);
  }

  show(moment) {
    this.showRoster(moment);
    this.showLog(moment);
    const { agent, place } = moment.selected ?? {};
    byId("selection").hidden = !moment.selected;
    if (moment.selected) byId("selection").replaceChildren(...(place ? this.aboutCell(place, moment) : this.aboutAgent(agent, moment)));
  }

  showRoster({ frame, view, selected }) {
    const left = this.film.factions.map(() => 0);
    this.members.forEach((member, agent) => {
      const [figure, { body, faction }, seen] = [frame.figures[agent], this.film.agents[agent], view.showsAgent(agent)];
      member.ariaPressed = agent === selected?.agent;
      member.style.setProperty("--hp", `${figure?.present && seen ? (100 * figure.hp) / body.hp : 0}%`);
      if (!figure) return;
      left[faction] += figure.present && seen;
      member.classList.toggle("gone", seen && !figure.present);
      member.classList.toggle("unseen", !seen);
      member.lastChild.textContent = !seen ? "?" : figure.present ? figure.hp : figure.hp ? "fled" : "✕";
    });
    if (!this.film.map) return;
    const scored = this.film.frames.at(-1).scores.some(Boolean);
    this.standings.forEach((standing, faction) => {
      standing.textContent = `${left[faction]} ${view.cells ? "in sight" : "left"}${scored ? `, score ${frame.scores[faction]}` : ""}`;
    });
  }

  /** Under fog, an event is listed if someone in it was in sight when it happened. */
  showLog({ time, selected, viewAt }) {
    const { film } = this;
    const lines = [];
    for (let at = lastBy(film.events, time); at >= 0 && lines.length < LOG_LENGTH; at--) {
      const { event, agent, target, tick, text } = film.events[at];
      let told = text;
      if (selected?.agent === undefined || !film.agents[selected.agent].body) {
        if (film.map && ROUTINE.has(event)) continue;
        const view = viewAt(film.indexAt(tick - 1));
        const secret = ["ordered", "promoted"].includes(event) && !view.showsOrdersOf(agent);
        const unseen = [agent, target ?? agent].filter((one) => !view.showsAgent(one));
        if (secret || unseen.length === 2) continue;
        for (const one of unseen) told = told.split(" ").map((word) => (word === film.agents[one].name ? "someone" : word)).join(" ");
      } else if (agent !== selected.agent && target !== selected.agent) continue;
      lines.push(make("li", { className: event, colour: film.factionOf(agent).colour }, make("time", {}, String(tick)), told));
    }
    byId("log").replaceChildren(...(lines.length ? lines : [make("p", { className: "faint" }, "Nothing has happened yet.")]));
  }

  aboutCell([x, y], { frame, view, influence }) {
    const { map } = this.film;
    const [terrain, sight] = [map.terrains[map.cells[y * map.width + x]], longestSight(map)];
    const zones = map.zones.filter(([, places]) => places.some((place) => String(place) === `${x},${y}`)).map(([name]) => name);
    const held = influence && control(this.film, frame, view).find(({ cell }) => cell === y * map.width + x);
    return [
      make("h2", {}, `${terrain.name} at ${x}, ${y}`),
      make("p", { className: "faint" }, `axial ${x - Math.floor(y / 2)}, ${y}`),
      make("p", {}, terrain.effects),
      make("p", {}, zones.length ? `in ${zones.join(" and ")}` : ""),
      make("p", {}, held ? `${held.faction.name} controls it by ${Math.round(held.lead)}` : ""),
      make("p", {}, `${fieldOfView(map, sight, [x, y]).length} cells are in view with a sight of ${sight}`),
    ];
  }

  aboutAgent(agent, { frame, index, time }) {
    const { film } = this;
    const [{ name, body }, figure, { colour }] = [film.agents[agent], frame.figures[agent], film.factionOf(agent)];
    const facts = [];
    if (figure) {
      facts.push(body.name, `${figure.hp}/${body.hp} hp`, `${figure.fp}/${body.fp} fp`);
      if (figure.place) facts.push(`at ${figure.place.join(", ")}`);
      const busy = figure.present && film.activity(agent, index);
      if (busy) facts.push(`${busy.name} until ${busy.until}`);
      if (figure.order && figure.present) facts.push(`ordered to ${figure.order[0]} at ${figure.order[1].join(", ")}`);
      if (!figure.present) facts.push(figure.hp ? "fled" : "dead");
    }
    const parts = [make("h2", {}, name), make("p", { className: "faint" }, facts.join(" · "))];
    const choice = film.lastChoice(agent, time);
    if (!choice) return parts;
    const { senses } = film.roleOf(agent);
    // A foe or an ally that is not there has nothing but zeros to show.
    const absent = senses.filter((sense, at) => /\.(seen|known)$/.test(sense.name) && !choice.senses[at]).map((sense) => sense.name.replace(/\w+$/, ""));
    const rows = senses.map((sense, at) => {
      const value = sense.names?.[choice.senses[at]] ?? String(choice.senses[at]);
      return make("tr", { title: sense.about, hidden: absent.some((prefix) => sense.name.startsWith(prefix)) }, make("td", {}, sense.name), make("td", {}, value));
    });
    const why = make("p", { id: "why", colour }, `At ${choice.tick} it chose `, make("b", {}, choice.action), choice.reason ? `: ${choice.reason}` : "");
    return [...parts, why, make("table", {}, ...rows)];
  }
}
