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

/** What some agents see in a frame. With no agents given, or no board, it is everything. */
export class View {
  constructor(film, frame, agents) {
    Object.assign(this, { film, frame, agents });
    if (!agents || !film.map) return;
    this.cells = new Uint8Array(film.map.cells.length);
    for (const agent of agents.filter((one) => frame.figures[one]?.present)) {
      const { sight } = film.agents[agent].body;
      for (const cell of fieldOfView(film.map, sight, frame.figures[agent].place)) this.cells[cell] = 1;
    }
  }

  showsPlace([x, y]) {
    return !this.cells || this.cells[y * this.film.map.width + x] === 1;
  }

  showsAgent(agent) {
    const figure = this.frame.figures[agent];
    return !this.cells || this.agents.includes(agent) || (figure !== undefined && this.showsPlace(figure.place));
  }

  /** Only a faction's own eyes know its orders. */
  showsOrdersOf(agent) {
    return !this.cells || this.film.agents[this.agents[0]].faction === this.film.agents[agent].faction;
  }
}
