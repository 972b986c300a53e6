// The event log: all that has happened so far, the newest first.

import { byId, make } from "dom";
import { lastBy } from "film";

const ROUTINE = new Set(["rested", "bumped", "reloaded", "cooling"]);
/** Lines are kept in blocks of this many, and the browser lays out only the blocks in view. */
const BLOCK = 100;

/** Matches a name, which may hold spaces and any signs, but not a part of a longer one. */
const wholeName = (name) => new RegExp(`(?<![^\\s,])${name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(?![^\\s,])`, "g");

export class Log {
  constructor(film) {
    this.film = film;
  }

  show({ time, eyes, selected }) {
    const agent = this.film.agents[selected?.agent]?.body ? selected.agent : undefined;
    const routine = byId("routine").checked;
    if (this.eyes !== eyes || this.agent !== agent || this.routine !== routine) {
      Object.assign(this, { eyes, agent, routine, blocks: [] });
      this.lines = this.film.events.flatMap((event) => this.tell(event));
    }
    const count = lastBy(this.lines, time) + 1;
    const whole = Array.from({ length: Math.floor(count / BLOCK) }, (_, block) => (this.blocks[block] ??= this.list(block * BLOCK, BLOCK)));
    const newest = count ? this.list(whole.length * BLOCK, count % BLOCK) : make("p", { className: "faint" }, "Nothing has happened yet.");
    const log = byId("log");
    // Blocks that are there already stay, so that the browser does not style them again.
    [...log.children].filter((block) => !whole.includes(block)).forEach((block) => block.remove());
    log.prepend(newest, ...whole.filter((block) => !block.isConnected).reverse());
  }

  /** Under fog, an event is told if someone in it was in sight when it happened, and the unseen have no names. */
  tell({ event, agent, target, tick, text }) {
    const { film } = this;
    if ((!this.routine && ROUTINE.has(event)) || (this.agent !== undefined && agent !== this.agent && target !== this.agent)) return [];
    const view = this.eyes.at(film.indexAt(tick - 1));
    const isSeen = (one) => view.showsAgent(one) && (!view.fogged || film.frames[film.indexAt(tick - 1)].figures[one]?.hp !== 0 || view.showsOrdersOf(one));
    const unseen = [agent, target ?? agent].filter((one) => !isSeen(one));
    if (unseen.length === 2 || (["ordered", "promoted"].includes(event) && !view.showsOrdersOf(agent))) return [];
    if (unseen.includes(this.agent)) return [];
    const told = unseen.reduce((words, one) => words.replace(wholeName(film.agents[one].name), "someone"), text);
    return [{ event, tick, told, colour: unseen.includes(agent) ? "var(--faint)" : film.factionOf(agent).colour }];
  }

  list(first, count) {
    const line = ({ event, tick, told, colour }) => make("li", { className: event, colour }, make("time", {}, String(tick)), told);
    return make("ol", { className: count === BLOCK ? "block" : "" }, ...this.lines.slice(first, first + count).reverse().map(line));
  }
}
