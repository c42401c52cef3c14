// Vitest ends its workers without an exit event.
import { afterAll } from 'vitest';
import { saveCounts } from './record.ts';

afterAll(saveCounts);
