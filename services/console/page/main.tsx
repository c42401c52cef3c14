/** The console: a client of the `ohmcp/*` methods. Whatever a server or an agent wrote is only ever rendered as text. */
import { render, type VNode } from 'preact';
import { connection, signIn } from './daemon.ts';
import logo from './logo.svg';
import { Command, Logo } from './parts/basics.tsx';
import { preferences } from './preferences.ts';
import { Settings, Shell } from './shell.tsx';
import { useStore } from './store.ts';
import { t } from './words.ts';

function Console(): VNode | null {
  useStore(preferences.language);
  useStore(preferences.theme);
  const state = useStore(connection);
  if (state === 'signing-in') return null;
  if (state === 'connected' || state === 'unreachable') return <Shell />;
  return (
    <main class="sign-in">
      <Logo />
      <h1>{t(state)}</h1>
      <p class="muted">{t('howToSignIn')}</p>
      <Command>ohmcp console</Command>
      <Settings />
    </main>
  );
}

document.querySelector('link[rel=icon]')?.setAttribute('href', logo);
render(<Console />, document.body);
addEventListener('hashchange', signIn);
void signIn();
