/**
 * Describes one text as pieces of another. It follows a match until it breaks, then probes ahead for the next one.
 * All the comparing is done by native string functions, so it stays quick without a JIT.
 */
import type { Piece } from './delta-client.ts';
import { boundary } from './wording.ts';

/** A shorter match would not pay for its piece. */
const PROBE_CHARS = 24;
const LONG_MATCH_CHARS = 256;
/** An edit usually leaves the rest of the text about where it was. */
const NEARBY_CHARS = 2048;
/** Searching all of the base is what could take quadratic time, so it may be read only this many times over. */
const FULL_SEARCHES = 64;

export function makePatch(base: string, text: string): Piece[] {
  const patch: Piece[] = [];
  let allowance = FULL_SEARCHES * base.length;
  let done = 0;
  let baseDone = 0;
  let shortMatches = 0;

  function locate(probe: string, far: boolean): number {
    const near = base.slice(baseDone, baseDone + NEARBY_CHARS).indexOf(probe);
    if (near >= 0) return baseDone + near;
    if (!far || allowance <= 0) return -1;
    const ahead = base.indexOf(probe, baseDone);
    allowance -= ahead < 0 ? base.length : ahead - baseDone;
    return ahead < 0 ? base.slice(0, baseDone + probe.length).indexOf(probe) : ahead;
  }

  // Steps grow through new text; whatever they jump over is regained by extending the match backwards.
  for (let at = 0, step = 4; at + PROBE_CHARS <= text.length; ) {
    // In a table every row matches every other for a while, so a run of short matches may be following the wrong rows.
    const doubts = shortMatches > 1 && (shortMatches & (shortMatches - 1)) === 0 && at - done < PROBE_CHARS;
    const sure = doubts ? locate(text.slice(at, at + LONG_MATCH_CHARS), true) : -1;
    const found = sure >= 0 ? sure : locate(text.slice(at, at + PROBE_CHARS), at - done > 2 * PROBE_CHARS);
    if (found < 0) {
      at += step;
      step += step >> 2;
      continue;
    }
    const shift = found - at;
    let start = at - agreement(text, base, at, shift, -Math.min(at - done, found));
    if (boundary(text, start) < start) start++;
    const end = boundary(text, at + agreement(text, base, at, shift, Math.min(text.length - at, base.length - found)));
    if (start > done) patch.push(text.slice(done, start));
    patch.push([start + shift, end + shift]);
    shortMatches = end - start < LONG_MATCH_CHARS - 1 ? shortMatches + 1 : 0;
    at = done = end;
    baseDone = end + shift;
    step = 4;
  }
  if (done < text.length) patch.push(text.slice(done));
  return patch;
}

/** For how many characters from `at` the text equals the base `shift` further on. A negative `reach` looks backwards. */
function agreement(text: string, base: string, at: number, shift: number, reach: number): number {
  const most = Math.abs(reach);
  let length = 0;
  for (let stride = 32; stride >= 1 && length < most; ) {
    const size = Math.min(stride, most - length);
    const from = reach < 0 ? at - length - size : at + length;
    const same = text.slice(from, from + size) === base.slice(from + shift, from + shift + size);
    if (same) length += size;
    stride = same ? 2 * size : size >> 2 || (size > 1 ? 1 : 0);
  }
  return length;
}
