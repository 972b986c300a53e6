// Plays the example page in Chromium. CHROMIUM names the browser, and SCREENSHOTS a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

test("a battle is played to its end by clicking", async () => {
  const [page, complaints] = [await browser.newPage({ viewport: { width: 1000, height: 760 } }), []];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  // The files come straight from the project's folder, so no server or network is involved.
  await page.route("**", (route) => route.fulfill({ path: `.${new URL(route.request().url()).pathname}` }));
  await page.goto("http://hexgym.invalid/web/example/index.html");
  const [prompt, targets] = [page.locator("#prompt"), page.locator(".target")];
  const picture = (name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, name) });
  await page.getByText("Tick 0.").waitFor();

  await page.locator(".step").first().click();
  await page.getByRole("button", { name: "let veteran choose" }).click();
  let attacks = 0;
  for (let clicks = 0; (await prompt.textContent()).startsWith("Tick"); clicks++) {
    assert.ok(clicks < 1000);
    const choices = [targets, ...["close in", "rest"].map((name) => page.getByRole("button", { name, exact: true }))];
    const counts = await Promise.all(choices.map((choice) => choice.count()));
    if (counts[0] > 0 && ++attacks === 4) await picture("fight.png");
    await choices[counts.findIndex((count) => count > 0)].first().click();
  }
  assert.match(await prompt.textContent(), /^You (win|lose) at tick \d+\.$/);
  const survivors = await page.locator("circle").evaluateAll((all) => new Set(all.map((circle) => circle.getAttribute("fill"))).size);
  assert.ok(attacks > 4 && survivors === 1);
  await picture("end.png");
  await page.getByRole("button", { name: "play again" }).click();
  assert.equal(await page.locator("circle").count(), 6);
  assert.deepEqual(complaints, []);
});
