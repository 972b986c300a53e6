// Who controls each cell, by the combatants that a view shows.

/** For each cell that someone controls: its index, a faction of the strongest team, and that team's lead over the next. */
export function control(film, frame, view) {
  const { width, height, influence: [falloff, threshold] } = film.map;
  const sums = new Map(film.factions.map(({ team }) => [team, new Float32Array(width * height)]));
  frame.figures.forEach(({ present, hp, place: [x, y] }, agent) => {
    if (!present || !view.showsAgent(agent) || !film.acts(agent)) return;
    const [sum, radius] = [sums.get(film.factionOf(agent).team), falloff.findLastIndex((share) => hp * share >= threshold)];
    for (let row = Math.max(0, y - radius); row <= Math.min(height - 1, y + radius); row++) {
      for (let column = Math.max(0, x - radius); column <= Math.min(width - 1, x + radius); column++) {
        const [q, r] = [column - (row >> 1) - x + (y >> 1), row - y];
        const distance = Math.max(Math.abs(q), Math.abs(r), Math.abs(q + r));
        if (distance <= radius) sum[row * width + column] += hp * falloff[distance];
      }
    }
  });
  return film.map.cells.flatMap((_, cell) => {
    const [[team, first], [, second]] = [...sums].map(([one, sum]) => [one, sum[cell]]).sort((a, b) => b[1] - a[1]);
    return first > second ? [{ cell, faction: film.factions.find((one) => one.team === team), lead: first - second }] : [];
  });
}
