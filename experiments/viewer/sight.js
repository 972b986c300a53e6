// Fields of view, from the engine's own tables.

/** The indices of the cells that are seen from a place. */
export function fieldOfView(map, sight, [x, y]) {
  const side = 2 * sight + 1;
  const digits = Math.ceil((side * side) / 4);
  const start = (y * map.width + x) * digits;
  const cells = [];
  for (let digit = 0; digit < digits; digit++) {
    const bits = parseInt(map.sight[sight][start + digit], 16);
    for (let bit = 0; bits >> bit; bit++) {
      const place = 4 * digit + bit;
      if ((bits >> bit) & 1) cells.push((y + Math.floor(place / side) - sight) * map.width + x + (place % side) - sight);
    }
  }
  return cells;
}

export const longestSight = (map) => Math.max(...Object.keys(map.sight).map(Number));

/** Whether one place is in the field of view of another. */
function isInView(map, sight, [x, y], [toX, toY]) {
  const [side, across, down] = [2 * sight + 1, toX - x + sight, toY - y + sight];
  if (Math.min(across, down) < 0 || Math.max(across, down) >= side) return false;
  const bit = down * side + across;
  const digit = map.sight[sight][(y * map.width + x) * Math.ceil((side * side) / 4) + (bit >> 2)];
  return ((parseInt(digit, 16) >> (bit & 3)) & 1) === 1;
}

/** What some agents of one faction see and have seen. With no agents given, or no board, it is everything. */
export class Eyes {
  constructor(film, agents) {
    Object.assign(this, { film, agents, fogged: Boolean(agents && film.map) });
    if (!this.fogged) return;
    // For each frame, those who are known to be dead: they were seen to fall, or have been seen since.
    let known = new Set();
    this.deaths = film.frames.map(({ figures }, index) => {
      const isSeen = (agent, at) => at >= 0 && this.sees(at, film.frames[at].figures[agent].place);
      const isKnown = (agent) => known.has(agent) || isSeen(agent, index) || isSeen(agent, index - 1);
      return (known = new Set([...figures.keys()].filter((agent) => figures[agent].hp === 0 && isKnown(agent))));
    });
  }

  sees(index, place) {
    const { map, agents, frames } = this.film;
    const { figures } = frames[index];
    return this.agents.some((one) => figures[one]?.present && isInView(map, agents[one].body.sight, figures[one].place, place));
  }

  /** The view in one frame. */
  at(index) {
    const { film, agents, fogged } = this;
    const { figures } = film.frames[index];
    const showsPlace = (place) => !fogged || this.sees(index, place);
    return {
      fogged,
      showsPlace,
      showsAgent: (agent) =>
        !fogged || agents.includes(agent) || this.deaths[index].has(agent) || (figures[agent] !== undefined && showsPlace(figures[agent].place)),
      /** Only a faction's own eyes know its orders, its senses and its reasons. */
      showsOrdersOf: (agent) => !fogged || film.agents[agents[0]].faction === film.agents[agent].faction,
    };
  }
}
