import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { beforeAll, describe, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { mockServer } from '../support/mock.ts';
import { button, goTo, hasChromium, openConsole, region, sees } from './browser.ts';

const token = 'token-of-the-unruly-agent-0123456789';
const MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script><a href="javascript:alert(3)">&lt;b&gt;</a>';
const LONG = 'w'.repeat(150);
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** With something of each page's own to wait for. */
const PAGES = {
  overview: '.troubles li',
  servers: 'pre',
  tools: '.choices a',
  agents: '.pattern',
  approvals: 'pre',
  calls: '.cause',
  workflows: '.cause',
};

const loud = {
  name: 'loud',
  description: `${MARKUP} ${LONG} right\u202eleft\u{e0041}`,
  inputSchema: {
    type: 'object',
    properties: { [MARKUP]: { description: MARKUP, enum: [MARKUP] }, text: { type: 'string' } },
  },
  run: ({ args }) => {
    console.error(args.text);
    return { isError: true, content: [{ type: 'text', text: args.text }] };
  },
};
const odd = {
  name: 'odd',

  inputSchema: {
    type: 'object',
    properties: {
      a: true,
      b: { $ref: '#/properties/b' },
      c: { description: { type: 'img', props: { src: 'x' } }, type: [{}] },
    },
  },
  run: () => ({ content: [null, { type: 'image', mimeType: 'image/svg+xml', data: 'PHN2Zy8+' }] }),
};

describe.skipIf(!hasChromium)('with servers and agents that write markup', () => {
  let daemon;
  beforeAll(async () => {
    const { config } = await mockServer({ tools: [loud, odd, { name: 'held' }] });
    const unruly = { token, allow: ['m.*', MARKUP], ask: ['m.held'], workflows: true };
    daemon = await startDaemon({ mcpServers: { m: config }, agents: { unruly } });
    const agent = await daemon.connect('rpc', { token });
    const args = { text: `${MARKUP} ${LONG}` };
    await agent.request('tools/call', { name: MARKUP + LONG });
    await agent.result('ohmcp/workflow.run', {
      id: LONG.slice(0, 60),
      steps: [{ id: 'a', tool: 'm.loud', arguments: args }],
    });
    agent.call('m__held', args).catch(() => {});
  });

  const injected = (page) => page.locator('main :is(img, script, a[href^=javascript])').count();

  test('every page shows it as text', async () => {
    const page = await openConsole(daemon);
    for (const [place, content] of Object.entries(PAGES)) {
      await goTo(page, place);
      if (place === 'servers') await page.locator('summary').click();
      await page.locator(content).first().waitFor();
      await sees(page, '<script>alert(2)</script>');
      expect(await injected(page), place).toBe(0);
    }
  });

  test('a description, a form and a result show it as text, with hidden characters spelled out', async () => {
    const page = await openConsole(daemon, 'tools');
    await page.getByRole('link', { name: 'm__loud' }).click();
    expect(await page.locator('.prose').first().textContent()).toBe(`${MARKUP} ${LONG} right\\u{202e}left\\u{e0041}`);
    await page.getByLabel(MARKUP).selectOption({ label: MARKUP });
    await page.getByLabel('text', { exact: true }).fill(MARKUP);
    await button(page, 'Run').click();
    expect(await region(page, 'Result').locator('pre').first().textContent()).toBe(MARKUP);
    expect(await injected(page)).toBe(0);

    await page.getByRole('link', { name: 'm__odd' }).click();
    await sees(page.locator('form'), '"props"');
    await button(page, 'Run').click();
    await sees(region(page, 'Result'), 'image/svg+xml');
    expect(await injected(page)).toBe(0);
  });

  test.each([
    ['en-US', 'light', 1280, 'Overview'],
    ['zh-CN', 'dark', 360, '概览'],
  ])('in %s, %s, at %d pixels, every page fits and is accessible', async (locale, colorScheme, width, title) => {
    const page = await openConsole(daemon, 'overview', { locale, colorScheme, viewport: { width, height: 800 } });
    expect(await page.locator('h1').textContent()).toBe(title);
    await page.evaluate(AXE);
    for (const [place, content] of Object.entries(PAGES)) {
      await goTo(page, place);
      if (place === 'tools' || place === 'workflows') await page.locator('.choices a').first().click();
      await page.locator(content).first().waitFor({ state: 'attached' });
      const found = await page.evaluate(async () => {
        const { violations } = await axe.run({ preload: false });
        const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 100)}`));
        const boxes = [...document.querySelectorAll('main *')].filter(
          (each) => each.getBoundingClientRect().right > innerWidth,
        );
        return [...faults, ...boxes.map(({ outerHTML }) => `too wide: ${outerHTML.slice(0, 100)}`)];
      });
      expect.soft(found, place).toEqual([]);
    }
  });

  test('the language and theme that were picked are kept', async () => {
    const page = await openConsole(daemon);
    await button(page, 'Dark theme').click();
    await button(page, '中文').click();
    await page.reload();
    await sees(page, '节省的 Token');
    expect(await page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe('dark');
  });
});
