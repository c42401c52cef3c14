/** Language and theme follow the browser until the user picks one. */
import { Store } from './store.ts';

const darkness = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): string => (darkness.matches ? 'dark' : 'light');

export const preferences = {
  language: new Store(localStorage.getItem('language') ?? (navigator.language.startsWith('zh') ? 'zh-CN' : 'en')),
  theme: new Store(localStorage.getItem('theme') ?? systemTheme()),
};

export function prefer(name: keyof typeof preferences, value: string): void {
  localStorage.setItem(name, value);
  preferences[name].set(value);
}

darkness.addEventListener('change', () => preferences.theme.set(localStorage.getItem('theme') ?? systemTheme()));
preferences.language.watch((language) => document.documentElement.setAttribute('lang', language));
preferences.theme.watch((theme) => document.documentElement.setAttribute('data-theme', theme));
