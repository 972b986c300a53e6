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
    assert.match(await page.locator("#log li").first().textContent(), /dies/);

    for (const key of ["Home", "]", "]", "]", " "]) await page.keyboard.press(key);
    assert.equal(await page.locator("#speed").inputValue(), "8");
    await page.getByText("won by").waitFor();
    assert.deepEqual(await roster(page), standing(steps.at(-1)));
  }));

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
    assert.equal(await text(page, "sides"), "<b>.toml against random");
    await page.locator("#stage").click({ position: { x: 500, y: 200 } });
    assert.ok(Number(await page.locator("#scrubber").inputValue()) > 0);
    assert.ok((await text(page, "why")).endsWith(why));
    await page.keyboard.press("End");
    const [, winner, hp] = steps.at(-1).board.match(/^(\w+) +\w+ ([1-9]\d*)\//m);
    assert.deepEqual(await roster(page), { [winner]: hp });
  });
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
