// The signs for what is on a combatant. A figure's notes name those things in words.

/** Each has a test of a note, the sign and its colour, and what the legend says. */
const MARKS = [
  [/^poisoned$/, "▼", "#b6e03c", "poisoned"],
  [/^regenerating$/, "✚", "#70d670", "regenerating"],
  [/^strengthened$/, "↑", "#c77ddb", "strengthened"],
  [/^(weakened|disabled)$/, "↓", "#ff4fa3", "weakened or disabled"],
  [/^in phase /, "!", "#ff7a59", "in a later phase"],
  [/^no \S+ until /, "◔", "#8fc7ff", "an action is on its cooldown"],
  [/^hunted$/, "◎", "#ffe9a8", "to be slain"],
].map(([test, sign, colour, meaning]) => ({ test, sign, colour, meaning }));

export const marksOf = (notes = []) => MARKS.filter(({ test }) => notes.some((note) => test.test(note)));

/** The marks that anyone has at any time. */
export const marksIn = ({ frames }) => marksOf([...new Set(frames.flatMap(({ figures }) => figures.flatMap(({ notes }) => notes ?? [])))]);

/** What an event adds to its agent's hp, if it is poison or regeneration. */
export const pulseOf = ({ event, hp }) => ({ poisoned: -hp, regenerated: hp })[event];
