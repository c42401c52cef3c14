// Whatever counts as unsent is sent again, write or not.
import { expect, test } from 'vitest';
import { networkFailure, statusFailure } from '../../services/daemon/upstream/http-endpoint.ts';

test.each([
  ['EHOSTUNREACH', 'connect', 'unsent'],
  ['ECONNREFUSED', undefined, 'unsent'],
  ['ENOTFOUND', 'getaddrinfo', 'unsent'],
  ['EHOSTUNREACH', 'read', 'lost'],
  ['ENETUNREACH', 'write', 'lost'],
  ['ECONNRESET', undefined, 'lost'],
])('%s from %s is %s', (code, syscall, failure) => {
  expect(networkFailure(Object.assign(new Error(code), { code, syscall }), 'there').failure).toBe(failure);
});

test('See Other is what a server says of a POST that it has acted on', () => {
  expect([302, 303, 429].map((statusCode) => statusFailure({ statusCode }).failure)).toEqual([
    'unsent',
    'lost',
    'unsent',
  ]);
});
