// The combat, unpacked so that any moment of it can be looked up at once.

export async function loadFilm(base64) {
  const bytes = Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Film(await new Response(unpacked).json());
}

/** The index of the last item whose `tick` is at most `time`, or -1. */
export function lastBy(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].tick <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

class Film {
  constructor({ setting, frames, why }) {
    Object.assign(this, setting, { why });
    this.frames = frames;
    this.lastTick = frames.at(-1).tick;
    this.events = frames.flatMap((frame) => frame.events);
    this.choices = this.agents.map(() => []);
    let [figures, things] = [[], []];
    for (const frame of frames) {
      figures = [...figures];
      for (const [agent, figure] of frame.figures) figures[agent] = figure;
      things = frame.things ?? things;
      Object.assign(frame, { figures, things });
      for (const [agent, action, reason, changes] of frame.choices) {
        const name = this.roleOf(agent).actions[action];
        this.choices[agent].push({ tick: frame.tick, action: name, reason: this.reasons[reason], changes });
      }
    }
    this.agents.forEach((agent, index) => {
      agent.number = index && this.agents[index - 1].faction === agent.faction ? this.agents[index - 1].number + 1 : 1;
    });
  }

  roleOf(agent) {
    return this.roles[this.agents[agent].role];
  }

  factionOf(agent) {
    return this.factions[this.agents[agent].faction];
  }

  /** A plant, say, does not. */
  acts(agent) {
    return Object.keys(this.agents[agent].body.kinds).length > 0;
  }

  indexAt(time) {
    return Math.max(0, lastBy(this.frames, time));
  }

  /** What a combatant is busy with from one frame to the next, if anything. */
  activity(agent, index) {
    const [frame, next] = [this.frames[index], this.frames[index + 1]];
    const choice = this.choices[agent][lastBy(this.choices[agent], frame.tick)];
    let figure = frame.figures[agent];
    if (figure.stunned) return { name: "stunned", kind: "stunned", from: frame.tick, until: figure.until };
    // A frame comes before its own choices, so only the next one shows them under way.
    if (figure.doing === null) {
      if (choice?.tick !== frame.tick) return null;
      const later = next.figures[agent];
      figure = later.doing === null ? { doing: null, until: next.tick, target: null, heading: null } : later;
    }
    const name = figure.doing === null ? choice.action : this.roleOf(agent).actions[figure.doing];
    const { kinds } = this.agents[agent].body;
    const kind = Object.hasOwn(kinds, name) ? kinds[name] : "move";
    return { name, kind, from: choice.tick, until: figure.until, target: figure.target, heading: figure.heading };
  }

  /** An agent's last choice by `time`, with all that it sensed then. */
  lastChoice(agent, time) {
    const choices = this.choices[agent];
    const last = lastBy(choices, time);
    if (last < 0) return null;
    const senses = this.roleOf(agent).senses.map(() => 0);
    for (const { changes } of choices.slice(0, last + 1)) {
      for (let at = 0; at < changes.length; at += 2) senses[changes[at]] = changes[at + 1];
    }
    return { ...choices[last], senses };
  }
}
