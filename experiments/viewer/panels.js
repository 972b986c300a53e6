// The roster and the selection.

import { byId, make } from "dom";
import { control } from "influence";
import { fieldOfView, longestSight } from "sight";

/** A larger faction's members are shown by their numbers. */
const MOST_NAMED = 14;

export class Panels {
  constructor(film, select) {
    this.film = film;
    this.members = [];
    this.standings = film.factions.map(() => make("span", { className: "faint" }));
    this.aims = film.factions.map(() => make("p", { className: "faint aims" }));
    const sections = film.factions.map(({ name, colour }, faction) => {
      const own = [...film.agents.keys()].filter((agent) => film.agents[agent].faction === faction && !film.agents[agent].absent);
      const many = own.length > MOST_NAMED;
      for (const agent of own) {
        const { name: whole, body, number } = film.agents[agent];
        const short = many ? (body ? [...body.name][0].toUpperCase() + number : "lead") : whole.replace(`${name}-`, "").replace(`${name} `, "");
        const properties = { className: "member", title: whole, colour, onclick: () => select({ agent }) };
        this.members[agent] = make("button", properties, make("span", {}, short), make("span", {}));
      }
      const heading = make("h2", {}, name, " ", this.standings[faction]);
      heading.style.color = colour;
      return make("section", {}, heading, this.aims[faction], make("div", { className: many ? "members many" : "members" }, ...own.map((agent) => this.members[agent])));
    });
    byId("roster").append(...sections);
  }

  show(moment) {
    this.showRoster(moment);
    this.showObjectives(moment);
    const { agent, place } = moment.selected ?? {};
    byId("why").hidden = true;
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
    this.standings.forEach((standing, faction) => (standing.textContent = `${left[faction]} ${view.fogged ? "in sight" : "left"}`));
  }

  /** Everyone is told the scores and the time, but only a faction itself knows how long it has held a zone. */
  showObjectives({ frame, view, time }) {
    const { film } = this;
    const hasScores = film.frames.at(-1).scores.some(Boolean);
    let index = 0;
    film.factions.forEach(({ objectives }, faction) => {
      const isKnown = view.showsOrdersOf(film.agents.findIndex((agent) => agent.faction === faction));
      const aims = objectives.map(([words, zone]) => {
        const [progress, isScore] = [frame.progress[index++], words.startsWith("score")];
        if (!progress || (zone !== null && !isKnown)) return words;
        const had = isScore || zone !== null ? progress[0] : Math.min(Math.floor(time), progress[1]);
        return `${words}${isScore ? " points" : ""} (${had} so far)`;
      });
      const score = hasScores && !objectives.some(([words]) => words.startsWith("score")) ? ` It has ${frame.scores[faction]} points.` : "";
      this.aims[faction].textContent = aims.length ? `To win: ${aims.join(", or ")}.${score}` : "";
    });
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

  aboutAgent(agent, { frame, index, time, view }) {
    const { film } = this;
    const [{ name, body }, figure, { colour }] = [film.agents[agent], frame.figures[agent], film.factionOf(agent)];
    const [facts, isOwn] = [[], view.showsOrdersOf(agent)];
    if (!view.showsAgent(agent)) facts.push("out of sight");
    else if (figure) {
      facts.push(body.name, ...body.tags, `${figure.hp}/${body.hp} hp`, `${figure.fp}/${body.fp} fp`);
      if (figure.place) facts.push(`at ${figure.place.join(", ")}`);
      const busy = figure.present && film.activity(agent, index);
      if (busy) facts.push(`${busy.name} until ${busy.until}`);
      facts.push(...(figure.notes ?? []));
      if (figure.order && figure.present && isOwn) facts.push(`ordered to ${figure.order[0]} at ${figure.order[1].join(", ")}`);
      if (!figure.present) facts.push(figure.hp ? "fled" : "dead");
    }
    const parts = [make("h2", {}, name), make("p", { className: "faint" }, facts.join(" · "))];
    const choice = film.lastChoice(agent, time);
    if (!choice) return parts;
    if (!isOwn) return [...parts, make("p", { className: "faint" }, "Its senses and reasons are hidden in this view.")];
    const { senses } = film.roleOf(agent);
    // A foe or an ally that is not there has nothing but zeros to show.
    const absent = senses.filter((sense, at) => /\.(seen|known)$/.test(sense.name) && !choice.senses[at]).map((sense) => sense.name.replace(/\w+$/, ""));
    const rows = senses.map((sense, at) => {
      const value = sense.names?.[choice.senses[at]] ?? String(choice.senses[at]);
      return make("tr", { title: sense.about, hidden: absent.some((prefix) => sense.name.startsWith(prefix)) }, make("td", {}, sense.name), make("td", {}, value));
    });
    const why = Object.assign(byId("why"), { hidden: false });
    why.style.setProperty("--colour", colour);
    why.replaceChildren(`At ${choice.tick} it chose `, make("b", {}, choice.action), choice.reason ? `: ${choice.reason}` : "");
    return [...parts, make("table", {}, ...rows)];
  }
}
