import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { assertSafeExposure } from '../../services/daemon/auth/exposure.ts';
import { loadConfig } from '../../services/daemon/config/load.ts';
import { parseJson, parseObject } from '../../services/daemon/config/parse.ts';
import { CONFIG_SCHEMA } from '../../services/daemon/config/schema.ts';
import { expand } from '../../services/daemon/config/variables.ts';
import { Secrets } from '../../services/daemon/secrets.ts';
import { newUser } from '../cli/user.ts';
import { projectRoot } from '../support/shared.ts';

const manual = readFileSync(join(projectRoot, 'docs/configuration.md'), 'utf8');

test('a variable comes from the environment, else from ohmcp.env, and is kept out of logs', () => {
  const user = newUser({
    'ohmcp.env': '\ufeff# keys\r\nSTORED="from the file"\r\nBOTH=file\r\nEMPTY=file\r\ninput:wiki-key=asked\r\n',
  });
  vi.stubEnv('BOTH', 'environment').stubEnv('EMPTY', '');
  onTestFinished(vi.unstubAllEnvs);
  const secrets = new Secrets();
  const references = ['${STORED}', '${BOTH}', '${env:EMPTY}', '${input:wiki-key}', '${NEITHER:-default}'];
  expect(expand(references, user.folder, secrets)).toEqual([
    'from the file',
    'environment',
    'file',
    'asked',
    'default',
  ]);
  expect(secrets.redact('from the file')).toBe('[redacted]');
  expect(() => expand('${NEITHER}', user.folder, secrets)).toThrow('${NEITHER} is not set');
});

test('JSON is read as JSON.parse reads it, and damaged text either has a value or names its line', () => {
  const property = fc.property(fc.json(), fc.nat(), fc.string({ maxLength: 2 }), (text, at, noise) => {
    const wrapped = `{"agents":${text}}`;
    expect(JSON.stringify(parseJson(wrapped))).toBe(JSON.stringify(JSON.parse(wrapped)));
    const cut = at % wrapped.length;
    try {
      parseJson(wrapped.slice(0, cut) + noise + wrapped.slice(cut + 1));
    } catch (error) {
      expect(error.message).toMatch(/^line \d+, column \d+: /);
    }
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});

test('deep nesting, a pasted space and a quoted number are refused by name', async () => {
  await expect(parseObject('c.json', '['.repeat(100_000))).rejects.toThrow('nested too deeply');
  await expect(parseObject('c.yaml', 'a:\n  command: \u00a0node')).rejects.toThrow('line 2 has a no-break');
  await expect(loadConfig('c.json', new Secrets(), '{"listen":{"port":"1"}}')).rejects.toThrow(
    'listen.port must be a whole number, with no quotes',
  );
});

test('the manual names every key, and its examples load', async () => {
  const keysOf = (schema) => [
    ...Object.keys(schema.properties ?? {}),
    ...[...Object.values(schema.properties ?? {}), schema.additionalProperties, schema.items].flatMap((inner) =>
      inner ? keysOf(inner) : [],
    ),
  ];
  const named = new Set(manual.match(/`[^`\n]+`/g).flatMap((span) => span.split(/[^\w$]+/)));
  expect(keysOf(CONFIG_SCHEMA).filter((key) => !named.has(key))).toEqual([]);
  const examples = [...manual.matchAll(/```(jsonc|yaml)\n([\s\S]*?)```/g)];
  expect(examples).toHaveLength(2);
  for (const [, syntax, text] of examples) await loadConfig(`example.${syntax}`, new Secrets(), text);
});

test("the container's first configuration is one that the daemon accepts", async () => {
  const config = await loadConfig(join(projectRoot, 'services/cli/deploy/config.json'), new Secrets());
  expect(() => assertSafeExposure(config)).not.toThrow();
});
