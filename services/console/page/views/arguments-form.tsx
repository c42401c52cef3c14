import type { VNode } from 'preact';
import { useId, useMemo, useState } from 'preact/hooks';
import { asText, parseExactly } from '../exact-json.ts';
import { argumentsOf, checkedJson, type Field, fieldsOf } from '../fields.ts';
import { reveal } from '../format.ts';
import { Icon, Notice } from '../parts/basics.tsx';
import { t } from '../words.ts';

interface Props {
  schema: Record<string, unknown>;
  isBusy: boolean;
  /** Takes the arguments as JSON text. */
  run(args: string): void;
}

export function ArgumentsForm({ schema, isBusy, run }: Props): VNode {
  const fields = useMemo(() => fieldsOf(schema), [schema]);
  const [typed, setTyped] = useState(() => fields.map(() => ''));
  /** Present while the arguments are edited as one JSON text. */
  const [whole, setWhole] = useState<string>();
  const [mistake, setMistake] = useState<string>();

  function withArguments(use: (args: string) => void): void {
    try {
      use(whole === undefined ? argumentsOf(fields, typed) : checkedJson(t('arguments'), whole));
      setMistake(undefined);
    } catch (error) {
      setMistake((error as Error).message);
    }
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (!isBusy) withArguments(run);
  }

  return (
    <form
      class="stack"
      aria-busy={isBusy}
      onSubmit={submit}
      onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && submit(event)}
    >
      <div class="row">
        <h3>{t('arguments')}</h3>
        <div class="tabs end">
          <button type="button" aria-pressed={whole === undefined} onClick={() => setWhole(undefined)}>
            {t('form')}
          </button>
          <button
            type="button"
            aria-pressed={whole !== undefined}
            onClick={() => withArguments((args) => setWhole(asText(parseExactly(args))))}
          >
            JSON
          </button>
        </div>
      </div>
      {whole === undefined ? (
        fields.map((field, index) => (
          <Control
            key={field.name}
            field={field}
            value={typed[index]}
            set={(text) => setTyped((all) => all.with(index, text))}
          />
        ))
      ) : (
        <textarea
          class="json tall"
          aria-label={t('arguments')}
          spellcheck={false}
          value={whole}
          onInput={({ currentTarget }) => setWhole(currentTarget.value)}
        />
      )}
      {whole === undefined && fields.length === 0 && <p class="muted">{t('noArguments')}</p>}
      {mistake && <Notice>{mistake}</Notice>}
      <div class="row">
        <button type="submit" class="button primary">
          <Icon name="resume" />
          {t(isBusy ? 'running' : 'run')}
        </button>
        <span class="muted wide">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd>
        </span>
      </div>
    </form>
  );
}

function Control({ field, value, set }: { field: Field; value?: string; set(text: string): void }): VNode {
  const { name, kind, type, isRequired, description, placeholder, choices } = field;
  const id = useId();
  const common = {
    id,
    value,
    'aria-required': isRequired,
    'aria-describedby': description ? `${id}-about` : undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => set(currentTarget.value),
  };
  return (
    <div class="field">
      <div class="row">
        <label class="name" for={id}>
          {reveal(name)}
        </label>
        <span class="muted">{type}</span>
        {isRequired && <span class="warn">{t('required')}</span>}
      </div>
      {kind === 'choice' ? (
        <select {...common}>
          <option value="">{placeholder && t('byDefault', placeholder)}</option>
          {choices.map((choice) => (
            <option key={asText(choice)} value={JSON.stringify(choice)}>
              {asText(choice)}
            </option>
          ))}
        </select>
      ) : kind === 'number' ? (
        <input {...common} placeholder={placeholder} />
      ) : (
        <textarea {...common} class={kind} rows={1} spellcheck={false} placeholder={placeholder} />
      )}
      {description && (
        <p id={`${id}-about`} class="muted prose">
          {reveal(description)}
        </p>
      )}
    </div>
  );
}
