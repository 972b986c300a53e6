// Drives the page of `hexgym watch --html` in Chromium. HEXGYM names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "hexgym-"));
const binary = resolve(process.env.HEXGYM ?? "target/debug/hexgym");
const hexgym = (...words) => execFileSync(binary, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Gives `check` the page, and the engine's own account of each step. */
async function watching(words, check) {
  const steps = hexgym("watch", ...words, "--json").trim().split("\n").map(JSON.parse);
  hexgym("watch", ...words, "--html", "page.html");
  const [page, complaints] = [await browser.newPage({ viewport: { width: 1400, height: 860 } }), []];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
  await page.goto(pathToFileURL(join(folder, "page.html")).href);
  await page.getByText("tick 0 of").waitFor();
  await check(page, steps);
  assert.deepEqual(complaints, []);
  await page.close();
}

const scrub = (page, tick) => page.locator("#scrubber").fill(String(tick));
const text = (page, id) => page.locator(`#${id}`).textContent();
const pixels = (page) => page.locator("#stage").evaluate((canvas) => canvas.toDataURL());

/** The hp of each combatant that the roster shows on the board, and that the engine does. */
const roster = (page) =>
  page.$$eval(".member", (all) => Object.fromEntries(all.map((one) => [one.title, one.lastChild.textContent]).filter(([, hp]) => /^\d+$/.test(hp))));
const standing = ({ board }) => Object.fromEntries([...board.matchAll(/^\w+ +(\S+) (\d+)\/\d+ hp/gm)].map(([, name, hp]) => [name, hp]));

test("a battle scrubs to the engine's states, and ends in its last", () =>
  watching(["skirmish-10v10", "veteran", "brawler"], async (page, steps) => {
    for (const step of [steps.at(-1), steps[30], steps[0], steps[45]]) {
      await scrub(page, step.tick);
      assert.deepEqual(await roster(page), standing(step));
    }
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await roster(page), standing(steps[46]));
    await page.keyboard.press("End");
    assert.equal(await text(page, "result"), `won by ${steps.at(-1).winners[0]}`);
    assert.equal(await page.locator("#log li").count(), steps.flatMap(({ events }) => events ?? []).filter(({ event }) => event !== "moved").length);

    for (const key of ["Home", "]", "]", "]", " "]) await page.keyboard.press(key);
    assert.equal(await page.locator("#speed").inputValue(), "8");
    await page.getByText("won by").waitFor();
    assert.deepEqual(await roster(page), standing(steps.at(-1)));
  }));

test("the mechanics show on the board, in the log and in the selection, and a label stays text", () => {
  const label = "<i>Big</i> (Rider) $&";
  const changes = ["--set", `body.cavalry.label=${label}`];
  return watching([resolve("examples/warband/crypt.toml"), "veteran", "veteran", ...changes], async (page, steps) => {
    assert.match(await text(page, "roster"), /To win: slay lich-king/);
    for (const words of ["poisoned", "to be slain", "in a later phase", "an attack's area", label]) assert.ok((await text(page, "legend")).includes(words), words);
    const wounded = steps.find(({ board }) => /^\w+ +lich-king .*in phase 1/m.test(board));
    await scrub(page, wounded.tick);
    await page.getByTitle("lich-king", { exact: true }).click();
    assert.match(await text(page, "selection"), /Lich King · undead · .*in phase 1.*hunted/);
    await page.getByTitle("lich-king", { exact: true }).click();
    for (const { tick } of steps.filter(({ events }) => events?.some((event) => /every foe|to poison/.test(event.text)))) await scrub(page, tick);
    await scrub(page, steps.at(-1).tick);
    await page.getByTitle(`player ${label} 3`, { exact: true }).click();
    assert.ok((await text(page, "log")).includes(`player ${label} 3 charges`));
    assert.equal(await page.locator("#log i, #roster i, #selection i").count(), 0);
  });
});

test("a duel tells of poison", () =>
  watching([`duel:${["lich", "spearman"].map((name) => resolve(`examples/warband/units/${name}.toml`))}+recovery`, "prefer:blight,brood", "veteran"], async (page) => {
    await page.keyboard.press("End");
    assert.match(await text(page, "log"), /second loses 2 hp to poison/);
  }));

test("a battle with drawn maps and armies shows this episode's, and nobody who was left out", async () => {
  const side = (name, start) => `{ name = "${name}", start = "${start}", members = [{ body = ["archer", "brute"], count = [1, 6] }] }`;
  const lines = [
    "map.generate = { width = [8, 12], height = 6, terrain = { tree = 10 } }",
    "zones = { west = { x = 0 }, east = { x = -1 } }",
    `faction = [${side("red", "west")}, ${side("blue", "east")}]`,
  ];
  writeFileSync(join(folder, "drawn.toml"), lines.join("\n"));
  await watching(["drawn.toml+test", "veteran", "brawler"], async (page, steps) => {
    const count = Object.keys(standing(steps[0])).length;
    assert.ok(count < 12);
    assert.equal(await page.locator(".member").count(), count);
    for (const step of [steps[0], steps[12], steps.at(-1)]) {
      await scrub(page, step.tick);
      assert.deepEqual(await roster(page), standing(step));
    }
  });
});

test("fog hides the enemy until it is met, and trails, orders, influence and zoom change the picture", () =>
  watching(["skirmish-10v10", "veteran", "veteran"], async (page, steps) => {
    const sides = async () => [...new Set(Object.keys(await roster(page)).map((name) => name.split("-")[0]))];
    for (const seen of [["red"], ["blue"], ["red", "blue"], ["red"]]) {
      await page.keyboard.press("f");
      assert.deepEqual(await sides(), seen);
    }
    await scrub(page, steps.find(({ events }) => events.some((event) => event.text.includes(" hits "))).tick);
    assert.deepEqual(await sides(), ["red", "blue"]);
    await scrub(page, 12);
    const pictures = new Set([await pixels(page)]);
    for (const key of ["t", "o", "i", "+", "f"]) {
      await page.keyboard.press(key);
      pictures.add(await pixels(page));
    }
    assert.equal(pictures.size, 6);
  }));

test("a combatant shows its senses and its reason, and is followed until it dies", () =>
  watching(["skirmish-10v10", "brawler", "veteran"], async (page, steps) => {
    const death = steps.flatMap(({ events }) => events).find((event) => /^red.* dies/.test(event.text));
    const name = death.text.split(" ")[0];
    const step = steps.findLast(({ choices }) => choices?.some(({ agent }) => agent === name));
    const { action, reason } = step.choices.find(({ agent }) => agent === name);
    await page.getByTitle(name, { exact: true }).click();
    assert.ok((await page.locator(".unseen").count()) >= 10);
    await scrub(page, step.tick);
    assert.equal(await text(page, "why"), `At ${step.tick} it chose ${action}: ${reason}`);
    assert.equal(await page.locator("#selection tr").first().textContent(), `hp${standing(step)[name]}`);
    await scrub(page, death.tick);
    assert.equal(await page.locator(".unseen").count(), 0);
    assert.match(await text(page, "selection"), /dead/);
  }));

test("a cell shows its terrain, its coordinates and its field of view", () => {
  const sides = ["[0, 0]", "[0, 2]"].map((at, side) => `{ name = "f${side}", members = [{ body = "soldier", at = ${at} }] }`);
  writeFileSync(join(folder, "s.toml"), `map.rows = [".#.#.", ".#c#.", ".###."]\nfaction = [${sides}]`);
  return watching(["s.toml", "veteran", "random"], async (page) => {
    await page.locator("#stage").click({ position: { x: 560, y: 370 } });
    // Its five walls and the gap are in view, and through the gap only walls.
    assert.match(await text(page, "selection"), /^crate at 2, 1.*50% cover.*8 cells are in view/);
    await page.keyboard.press("i");
    assert.doesNotMatch(await text(page, "selection"), /controls/);
    await page.locator("#stage").click({ position: { x: 335, y: 220 } });
    // Two soldiers of 20 hp are one step away and two: 20/2 − 20/3.
    assert.match(await text(page, "selection"), /^wall at 1, 0.*f0 controls it by 3/);
    await page.locator("#stage").click({ position: { x: 150, y: 220 } });
    assert.match(await text(page, "selection"), /^f0-soldier-1/);
    await page.keyboard.press("Escape");
    assert.ok(await page.locator("#selection").isHidden());
  });
});

test("a duel has a timeline, and a user's text stays text", () => {
  const why = "</script><img src=x onerror=alert(1)>";
  writeFileSync(join(folder, "<b>.toml"), `kind = "script"\nrule = [{ do = ["attack", "rest"], why = "${why}" }]`);
  return watching(["duel:soldier,brute", "<b>.toml", "random"], async (page, steps) => {
    assert.equal(await text(page, "sides"), "first (<b>.toml) against second (random)");
    await page.locator("#stage").click({ position: { x: 500, y: 200 } });
    assert.ok(Number(await page.locator("#scrubber").inputValue()) > 0);
    assert.ok((await text(page, "why")).endsWith(why));
    await page.keyboard.press("End");
    const [, winner, hp] = steps.at(-1).board.match(/^(\w+) +\w+ ([1-9]\d*)\//m);
    assert.deepEqual(await roster(page), { [winner]: hp });
  });
});

const view = (page) => page.locator("#fog").evaluate((list) => list.selectedOptions[0].text);

test("a chosen fog holds whoever is selected, and the log names nobody who was never seen", () =>
  watching(["skirmish-10v10", "champion", "veteran"], async (page, steps) => {
    await page.keyboard.press("f");
    const [seen, dead] = [new Set(), new Set()];
    for (const { tick } of steps) {
      await scrub(page, tick);
      Object.keys(await roster(page)).forEach((name) => seen.add(name));
      const gone = await page.$$eval(".member.gone", (all) => all.map((one) => one.title));
      assert.ok([...dead].every((name) => gone.includes(name)), `a known death is forgotten at ${tick}`);
      gone.forEach((name) => dead.add(name));
      const named = (await text(page, "log")).match(/blue-[a-z]+-\d(?=\D)/g) ?? [];
      assert.ok(named.every((name) => seen.has(name) || dead.has(name)), `the log names the unseen at ${tick}`);
    }
    await scrub(page, steps.find(({ events }) => events.some((event) => event.text.includes(" hits "))).tick);
    const inSight = await roster(page);
    assert.ok(Object.keys(inSight).length < 20);
    for (const member of await page.locator(".member").all()) {
      await member.click();
      assert.deepEqual([await roster(page), await view(page)], [inSight, "what red sees"]);
    }
    await page.locator("#fog").selectOption("");
    await page.getByTitle("red-soldier-1", { exact: true }).click();
    assert.equal(await view(page), "what red-soldier-1 sees");
  }));

test("the keyboard alone selects a cell and a combatant, pans, and works each control", () =>
  watching(["skirmish-10v10", "veteran", "veteran"], async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.locator("#selection h2").textContent();
    };
    assert.match(await press("n"), /^red-/);
    const [first, second] = [await press("d"), await press("s")];
    assert.ok(/ at \d/.test(first) && first !== second);
    assert.match(await press("w", "a", "Enter"), /^red-/);
    const before = await pixels(page);
    await press("+", "+", "Shift+ArrowLeft");
    const panned = await pixels(page);
    await press("Shift+ArrowRight");
    assert.equal(new Set([before, panned, await pixels(page)]).size, 3);
    await page.locator("#trails").press(" ");
    await page.locator("#next").press(" ");
    assert.ok(await page.locator("#trails").isChecked());
    assert.deepEqual([await text(page, "play"), await page.locator("#scrubber").inputValue()], ["Play Space", "1"]);
  }));

test("in a small window the picture, the reason and the controls are in reach, and no lettering collides", async () => {
  const duel = ["duel:soldier,brute", "ppo-duel", "veteran"];
  for (const [words, width, height] of [[duel, 800, 600], [duel, 683, 480], [["skirmish-10v10", "champion", "veteran"], 640, 720]]) {
    await watching(words, async (page) => {
      await page.setViewportSize({ width, height });
      for (const key of ["PageDown", "PageDown", "n"]) await page.keyboard.press(key);
      const [stage, why, play] = await Promise.all(["stage", "why", "play"].map((id) => page.locator(`#${id}`).boundingBox()));
      assert.ok(stage.height >= 220 && stage.y + stage.height <= why.y + 1 && why.y + why.height <= play.y + 1, `${width}`);
      assert.ok(why.y + why.height <= height && (await page.evaluate(() => document.documentElement.scrollWidth)) <= width);
      for (const key of ["Escape", "End"]) await page.keyboard.press(key);
      const boxes = await lettering(page);
      const overlap = (one, other) => one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
      assert.ok(boxes.length >= 3);
      assert.deepEqual(boxes.filter((one, index) => boxes.slice(index + 1).some((other) => overlap(one, other))), [], `${width}`);
    });
  }
});

/** The box of each text that is drawn on the stage once it is fitted. */
const lettering = (page) =>
  page.evaluate(() => {
    const [pen, boxes] = [document.getElementById("stage").getContext("2d"), []];
    pen.fillText = (text, x, y) => {
      const size = pen.measureText(text);
      const corner = (across, down) => pen.getTransform().transformPoint({ x: x + across, y: y + down });
      const [from, to] = [corner(-size.actualBoundingBoxLeft, -size.actualBoundingBoxAscent), corner(size.actualBoundingBoxRight, size.actualBoundingBoxDescent)];
      boxes.push({ text, left: from.x, top: from.y, right: to.x, bottom: to.y });
    };
    document.getElementById("fit").click();
    delete pen.fillText;
    return boxes;
  });

test("a fitted duel shows its first tick and its last, and a network gives its leading actions", () =>
  watching(["duel:soldier,soldier", "ppo-duel", "prefer:parry,rest"], async (page, steps) => {
    await page.keyboard.press("n");
    assert.match(await text(page, "why"), /chose \w+: .* \w+ \d+%/);
    for (const key of ["End", "+", "+", "0"]) await page.keyboard.press(key);
    const ticks = (await lettering(page)).filter(({ text, left }) => /^\d+$/.test(text) && left >= 0).map(({ text }) => Number(text));
    assert.ok(ticks.includes(0) && Math.max(...ticks) > 0.75 * steps.at(-1).tick, String(ticks));
  }));

test("the page says who is who, how far each objective has come, and why the winner won", async () => {
  await watching(["hold-the-hill", "veteran", "passive"], async (page) => {
    await page.keyboard.press("End");
    assert.match(await text(page, "because"), /^, as \w+ has (met its objective|nobody left)/);
    assert.match(await text(page, "roster"), /To win: hold .*\(\d+ so far\)/);
    assert.ok((await page.locator("#signs li").count()) > 5);
  });
  await watching(["three-way", "veteran", "brawler", "random"], async (page) => {
    const colour = await page.locator("#sides .side", { hasText: "green" }).evaluate((side) => getComputedStyle(side).color);
    const [red, green, blue] = colour.match(/\d+/g).map(Number);
    assert.ok(green > 1.3 * red && green > 1.3 * blue, colour);
  });
  await watching(["last-stand", "veteran", "brawler", "random"], async (page) => {
    assert.match(await text(page, "sides"), /\(\w+\) allied with \w+ \(\w+\)/);
  });
});

test("a report with four swept keys and many rows hides none of them", async () => {
  const keys = "kind = ['sarsa', 'q-learning'], alpha = [0.1, 0.2], epsilon = [0.1, 0.2], lambda = [0.1, 0.2, 0.3]";
  writeFileSync(join(folder, "sweep.toml"), `game = "cliff"\nepisodes = 4\nevaluation = { every = 4, episodes = 1 }\nsweep.trainer = { ${keys} }`);
  hexgym("sweep", "sweep.toml");
  hexgym("report", "out");
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } });
  await page.goto(pathToFileURL(join(folder, "out/report/index.html")).href);
  assert.equal(await page.locator("table").first().locator("tr").count(), 25);
  const isClipped = (all) => all.some((part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1);
  assert.equal(await page.$$eval("figure, div", isClipped), false);
  await page.close();
});

test("every built-in game plays to its end in a page under 5 MB", async () => {
  for (const { name } of JSON.parse(hexgym("list", "--json")).games.slice(1)) {
    const minds = JSON.parse(hexgym("describe", name, "--json")).factions.map(() => "random");
    await watching([name, ...minds, "--seed", "1"], async (page, steps) => {
      assert.ok(statSync(join(folder, "page.html")).size < 5e6, name);
      for (const key of ["t", "i", "PageDown", "f", "PageDown", "End"]) await page.keyboard.press(key);
      if (await page.locator("#text").isVisible()) assert.equal(await text(page, "text"), steps.at(-1).board);
      await page.keyboard.press("ArrowLeft");
      assert.equal(await page.locator("#scrubber").inputValue(), String(steps.at(-2).tick));
    });
  }
});
