import { preferences } from './preferences.ts';

/** Making a formatter costs far more than using one. */
function perLanguage<T>(create: (language: string) => T): () => T {
  const made: Record<string, T> = {};
  return () => {
    const language = preferences.language.value;
    made[language] ??= create(language);
    return made[language];
  };
}

const whole = perLanguage((language) => new Intl.NumberFormat(language));
const compact = perLanguage(
  (language) => new Intl.NumberFormat(language, { notation: 'compact', maximumSignificantDigits: 3 }),
);
const clock = perLanguage((language) => new Intl.DateTimeFormat(language, { timeStyle: 'medium', hourCycle: 'h23' }));

export const count = (value: number): string => whole().format(value);
export const shortCount = (value: number): string => compact().format(value);
export const percent = (part: number, all: number): string => (all ? `${Math.round((100 * part) / all)}%` : '–');
export const time = (at: number | string): string => clock().format(new Date(at));

export function duration(ms: number): string {
  if (ms < 999.5) return `${Number(ms < 1 ? ms.toFixed(2) : ms.toPrecision(3))} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 0))} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

/** Spells out characters that show nothing or turn text round, with which instructions can be hidden from a reader. */
export function reveal(text: string): string {
  return text.replace(
    /(?![\t\n\r])(?!(?<=\p{Extended_Pictographic}\p{Emoji_Modifier}?\ufe0f?)\u200d|(?<=\p{Emoji})\ufe0f)[\p{Cc}\p{Cf}\p{DI}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
