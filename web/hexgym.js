// Plays hexgym's minds and games in a browser or in Node. It wraps the C library, whose header explains each call.

/** @typedef {Record<string, string>} Files The text of each file, by the path that names it. */
/** @typedef {{ name: string, faction: number, senses: string[], actions: string[] }} Agent */
/** @typedef {{ present?: boolean, x: number, y: number, hp: number, fp: number }} Standing `present` defaults to true. */
/** @typedef {Standing & { doing: number, target: number }} Unit `doing` and `target` are -1 for none. */
/** @typedef {{ action: number, skill: number, target: number, x: number, y: number }} Move The last three may be -1. */
/** @typedef {{ status: "running" | "ended" | "cut off", tick: number, winner: number }} Progress */
/** @typedef {{ symbol: string, colour: string }} Cell */

const ABI_VERSION = 1;
const CODES = ["ok", "bad handle", "bad argument", "bad input", "short buffer", "not due", "internal"];
const STATUSES = /** @type {const} */ (["running", "ended", "cut off"]);
const [FACTION, AGENT, SENSE, ACTION] = [0, 1, 2, 3];
/** A name has at most 64 characters, but an agent's joins several, and a character may take four bytes. */
const NAME_BYTES = 1024;
const UNIT_WORDS = 7;

export class HexgymError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "HexgymError";
    this.code = code;
  }
}

/** WebAssembly would silently turn anything else into a whole number. @param {number} number */
function whole(number) {
  if (!Number.isSafeInteger(number) || Math.abs(number) >= 2 ** 31) throw new HexgymError(CODES[2], `${number} is not a whole number of 32 bits`);
  return number;
}

/** @param {number | bigint} number */
function wide(number) {
  if (typeof number !== "bigint" && !Number.isSafeInteger(number)) throw new HexgymError(CODES[2], `${number} is not a whole number`);
  return BigInt(number);
}

/** WebAssembly would take any number for the address of a text. @param {string} name */
function text(name) {
  if (typeof name !== "string") throw new HexgymError(CODES[2], `${name} is not a name in quotes`);
  return name;
}

/** @param {string} name */
const withZero = (name) => new TextEncoder().encode(`${name}\0`);

/** The loaded module. */
export class Hexgym {
  /** @type {any} */
  #exports;

  /** @param {WebAssembly.Instance} instance */
  constructor(instance) {
    this.#exports = instance.exports;
    if (this.#exports.hexgym_abi_version?.() !== ABI_VERSION) throw new Error("this module is not the one that hexgym.js was made for");
  }

  /** @param {BufferSource} bytes The contents of `hexgym_c.wasm`. */
  static async load(bytes) {
    return new Hexgym((await WebAssembly.instantiate(bytes)).instance);
  }

  /** @param {string} name As on the command line. @param {Files} files */
  game(name, files = {}) {
    return new Game(this, this.withFiles(files, (handle) => this.number("game_load", handle, text(name))));
  }

  /**
   * Calls a function of the header, and throws its error. A typed array is passed as a buffer, and is updated in place.
   * @param {string} name The name after `hexgym_`.
   * @param {...(number | bigint | string | ArrayBufferView)} values
   */
  call(name, ...values) {
    const status = this.#invoke(name, values);
    if (status === 0) return;
    const message = new Uint8Array(this.#invoke("last_error", [0, 0]));
    this.#invoke("last_error", [message, message.length]);
    throw new HexgymError(CODES[status], new TextDecoder().decode(message.subarray(0, -1)));
  }

  /** Calls a function whose last argument is the place for one number. @type {(...values: Parameters<Hexgym["call"]>) => number} */
  number(name, ...values) {
    const result = new Uint32Array(1);
    this.call(name, ...values, result);
    return result[0];
  }

  /** @template T @param {Files} files @param {(handle: number) => T} use */
  withFiles(files, use) {
    const handle = this.number("files_new");
    try {
      for (const [path, contents] of Object.entries(files)) {
        const bytes = new TextEncoder().encode(contents);
        this.call("files_add", handle, path, bytes, bytes.length);
      }
      return use(handle);
    } finally {
      this.call("free", handle);
    }
  }

  /** @param {string} name @param {(number | bigint | string | ArrayBufferView)[]} values @returns {number} */
  #invoke(name, values) {
    const { allocate, release, memory } = this.#exports;
    /** @type {[number, Uint8Array][]} */
    const lent = [];
    /** @param {number | bigint | string | ArrayBufferView} value */
    const pass = (value) => {
      if (typeof value === "bigint") return value;
      const view = typeof value === "string" ? withZero(value) : value;
      if (!ArrayBuffer.isView(view)) return whole(view);
      const [bytes, address] = [new Uint8Array(view.buffer, view.byteOffset, view.byteLength), allocate(view.byteLength) >>> 0];
      if (address === 0) throw new RangeError("the module has no memory left");
      lent.push([address, bytes]);
      // The memory may have grown, so each view of it is made afresh.
      new Uint8Array(memory.buffer).set(bytes, address);
      return address;
    };
    try {
      return this.#exports[`hexgym_${name}`](...values.map(pass));
    } finally {
      for (const [address, bytes] of lent) {
        bytes.set(new Uint8Array(memory.buffer, address, bytes.length));
        release(address, bytes.length);
      }
    }
  }
}

class Handle {
  /** @param {Hexgym} library @param {number} handle */
  constructor(library, handle) {
    this.library = library;
    this.handle = handle;
  }

  /** Frees its memory, which the garbage collector cannot do. */
  free() {
    this.library.call("free", this.handle);
  }
}

export class Game extends Handle {
  /** @param {Hexgym} library @param {number} handle */
  constructor(library, handle) {
    super(library, handle);
    const [info, buffer] = [new Uint32Array(3), new Uint8Array(NAME_BYTES)];
    /** @param {number} list @param {number} agent @param {number} length */
    const names = (list, agent, length) =>
      Array.from({ length }, (_, index) => {
        library.call("game_name", handle, list, agent, index, buffer, buffer.length);
        return new TextDecoder().decode(buffer.subarray(0, buffer.indexOf(0)));
      });
    library.call("game_describe", handle, info);
    const [factions, agents] = info;
    this.factions = names(FACTION, 0, factions);
    /** @type {Agent[]} */
    this.agents = names(AGENT, 0, agents).map((name, agent) => {
      library.call("game_agent", handle, agent, info);
      const [faction, senses, actions] = info;
      return { name, faction, senses: names(SENSE, agent, senses), actions: names(ACTION, agent, actions) };
    });
  }

  /** The number that stands for one value of a sense that is a category. @param {number} agent @param {number} sense @param {string} name */
  category(agent, sense, name) {
    const value = new Float32Array(1);
    this.library.call("game_category", this.handle, whole(agent), whole(sense), text(name), value);
    return value[0];
  }

  /** A mind that you feed with one agent's senses. @param {string} name @param {number} agent @param {Files} files */
  mind(name, agent, files = {}) {
    return new Mind(this.library, this.library.withFiles(files, (handle) => this.library.number("mind_load", handle, text(name), this.handle, whole(agent))));
  }

  /** An episode with the game's default mind for every faction. */
  episode() {
    return new Episode(this.library, this.library.number("episode_new", this.handle), this.agents);
  }
}

export class Mind extends Handle {
  /** @param {number | bigint} seed */
  reset(seed) {
    this.library.call("mind_reset", this.handle, wide(seed));
  }

  /** @param {ArrayLike<number>} senses @param {number[]} legal */
  act(senses, legal) {
    const stray = legal.find((action) => !(action >= 0 && action < 64));
    if (stray !== undefined) throw new HexgymError(CODES[2], `there is no action ${stray}`);
    const mask = legal.reduce((bits, action) => bits | (1n << BigInt(action)), 0n);
    return this.library.number("mind_act", this.handle, Float32Array.from(senses), senses.length, mask);
  }
}

export class Episode extends Handle {
  #agents;

  /** @param {Hexgym} library @param {number} handle @param {Agent[]} agents */
  constructor(library, handle, agents) {
    super(library, handle);
    this.#agents = agents;
  }

  /** @param {number} faction @param {string} name @param {Files} files */
  setMind(faction, name, files = {}) {
    this.library.withFiles(files, (handle) => this.library.call("episode_set_mind", this.handle, whole(faction), handle, text(name)));
  }

  /** @param {number | bigint} seed @param {number | bigint} number */
  start(seed, number = 0) {
    this.library.call("episode_start", this.handle, wide(seed), wide(number));
  }

  /** @returns {Progress} */
  progress() {
    const words = new Int32Array(3);
    this.library.call("episode_progress", this.handle, words);
    return { status: STATUSES[words[0]], tick: words[1], winner: words[2] };
  }

  /** The agents that must choose now. */
  due() {
    const agents = new Uint32Array(this.#agents.length);
    return [...agents.subarray(0, this.library.number("episode_due", this.handle, agents, agents.length))];
  }

  /** @returns {Unit[]} */
  units() {
    const words = new Int32Array(UNIT_WORDS * this.#agents.length);
    return Array.from({ length: this.library.number("episode_units", this.handle, words, this.#agents.length) }, (_, unit) => {
      const [present, x, y, hp, fp, doing, target] = words.subarray(UNIT_WORDS * unit);
      return { present: present !== 0, x, y, hp, fp, doing, target };
    });
  }

  /** The rows of the map. Odd rows sit half a cell to the right. @returns {Cell[][]} */
  map() {
    const [width, height] = [new Uint32Array(1), new Uint32Array(1)];
    this.library.call("episode_map", this.handle, 0, 0, width, height);
    const words = new Uint32Array(2 * width[0] * height[0]);
    this.library.call("episode_map", this.handle, words, words.length / 2, width, height);
    /** @param {number} index */
    const cell = (index) => ({ symbol: String.fromCodePoint(words[2 * index]), colour: `#${words[2 * index + 1].toString(16).padStart(6, "0")}` });
    return Array.from({ length: height[0] }, (_, y) => Array.from({ length: width[0] }, (_, x) => cell(y * width[0] + x)));
  }

  /** What an agent that is due perceives. @param {number} agent */
  view(agent) {
    const [senses, mask] = [new Float32Array(this.#agents[agent]?.senses.length ?? 0), new BigUint64Array(1)];
    this.library.call("episode_senses", this.handle, whole(agent), senses, senses.length, mask);
    return { senses, legal: [...this.#agents[agent].actions.keys()].filter((action) => (mask[0] >> BigInt(action)) & 1n) };
  }

  /** @param {Standing[]} units */
  setBoard(units) {
    const words = units.flatMap(({ present = true, x, y, hp, fp }) => (present ? [1, x, y, hp, fp].map(whole) : [0, 0, 0, 0, 0]).concat(-1, -1));
    this.library.call("episode_set_board", this.handle, Int32Array.from(words), units.length);
  }

  /** Has the faction's mind choose for an agent that is due. @param {number} agent */
  ask(agent) {
    return this.#move("episode_ask", agent);
  }

  /** What a legal action would do. @param {number} agent @param {number} action */
  preview(agent, action) {
    return this.#move("episode_preview", agent, action);
  }

  /** @param {number} agent @param {number} action */
  choose(agent, action) {
    this.library.call("episode_choose", this.handle, whole(agent), whole(action));
  }

  step() {
    this.library.call("episode_step", this.handle);
  }

  run() {
    this.library.call("episode_run", this.handle);
  }

  /** @param {string} name @param {...number} values @returns {Move} */
  #move(name, ...values) {
    const words = new Int32Array(5);
    this.library.call(name, this.handle, ...values.map(whole), words);
    const [action, skill, target, x, y] = words;
    return { action, skill, target, x, y };
  }
}
