/**
 * The vocabulary of software, which dictionaries lack, from the search tags of an icon set: its authors list what
 * people type when they look for "folder" or "terminal".
 */
import { readFileSync } from 'node:fs';
import { addLabel, associate, type Meaning, type Meanings } from './lexicon-meaning.ts';

export function tagMeanings(file: string): Meanings {
  const icons: Record<string, { tags?: unknown[] }> = JSON.parse(readFileSync(file, 'utf8'));
  const groups = Object.entries(icons).map(([name, { tags = [] }]) => {
    const members: Meaning = new Map();
    addLabel(members, name, 1);
    for (const tag of tags) addLabel(members, String(tag), 0.7);
    return { members, trust: 1 };
  });
  return associate(groups, 2);
}
