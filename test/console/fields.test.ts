import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { argumentsOf, fieldsOf } from '../../services/console/page/fields.ts';

vi.mock('../../services/console/page/preferences.ts', () => ({ preferences: { language: { value: 'en' } } }));

const keyword = fc.constantFrom('type', 'enum', '$ref', 'anyOf', 'allOf', 'default', 'description', 'properties');
const { schema } = fc.letrec((tie) => ({
  schema: fc.dictionary(
    keyword,
    fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('#/properties/a', 'string', 'null'),
      fc.jsonValue({ maxDepth: 1 }),
      tie('schema'),
      fc.array(tie('schema'), { maxLength: 2 }),
    ),
  ),
}));

test('any schema makes fields that can be shown', () => {
  const property = fc.property(schema, (a) => {
    const [{ type, description, placeholder }] = fieldsOf({ properties: { a } });
    expect([typeof type, typeof description, typeof placeholder]).toEqual(['string', 'string', 'string']);
  });
  fc.assert(property, { seed: 9 });
});

test('what is typed into one field never becomes another argument', () => {
  const typed = fc.oneof(fc.string({ minLength: 1 }), fc.json(), fc.constant('1,"other":2'));
  const property = fc.property(
    fc.string(),
    fc.constantFrom('string', 'number', 'object'),
    typed,
    (name, type, text) => {
      let args;
      try {
        args = argumentsOf(fieldsOf({ properties: { [name]: { type } } }), [text]);
      } catch (error) {
        return error.message.includes(name);
      }
      return Object.keys(JSON.parse(args)).every((key) => key === name);
    },
  );
  fc.assert(property, { seed: 9, numRuns: 300 });
});

test('a number may be typed with spaces round it, or in full-width digits', () => {
  expect(argumentsOf(fieldsOf({ properties: { n: { type: 'number' } } }), [' １２．５ '])).toBe('{"n":12.5}');
});
