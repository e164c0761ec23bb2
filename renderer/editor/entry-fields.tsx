import { Disclosure } from '../ui/disclosure.tsx';
import { NumberField, TextField } from '../ui/fields.tsx';
import { Select } from '../ui/select.tsx';
import { Checkbox, Segmented } from '../ui/toggles.tsx';
import { canStore, type EntryForm, splitCommand } from './entry-form.ts';
import { PairFields } from './pair-fields.tsx';

const TRANSPORTS = [
  { value: 'stdio', label: 'Command (stdio)' },
  { value: 'http', label: 'HTTP' },
  { value: 'sse', label: 'SSE' },
  { value: 'auto', label: 'HTTP, then SSE' },
] as const;

const PROTOCOLS = [
  { value: 'auto', label: 'Detect' },
  { value: 'legacy', label: 'With a handshake' },
  { value: 'modern', label: 'Stateless' },
] as const;

/** The fields that are always in view, and so can show their own errors. */
export const mainFields = ({ transport }: EntryForm): string[] =>
  transport === 'stdio' ? ['name', 'command', 'args', 'env'] : ['name', 'url', 'headers'];

interface FieldsProps {
  form: EntryForm;
  errorOf: (field: string) => string | undefined;
  onChange: (changes: Partial<EntryForm>) => void;
}

function binder({ form, errorOf, onChange }: FieldsProps) {
  return <Field extends keyof EntryForm>(field: Field) => ({
    value: form[field],
    error: errorOf(field),
    onChange: (value: EntryForm[Field]) => onChange({ [field]: value }),
  });
}

export function EntryFields(props: FieldsProps) {
  const { form, errorOf, onChange } = props;
  const bind = binder(props);
  return (
    <>
      <div className="columns">
        <TextField label="Name" autoFocus placeholder="github" {...bind('name')} />
        <TextField label="Description" placeholder="Optional" {...bind('description')} />
      </div>
      <div className="field">
        <span className="field-label" aria-hidden>
          Transport
        </span>
        <Segmented label="Transport" options={TRANSPORTS} {...bind('transport')} />
      </div>
      {form.transport === 'stdio' ? (
        <>
          <TextField
            label="Command"
            mono
            placeholder="npx, uvx, docker, or a whole command line"
            {...bind('command')}
            onBlur={() => onChange(splitCommand(form))}
          />
          <TextField
            label="Arguments"
            mono
            rows={3}
            placeholder="One on each line, without quotes"
            error={errorOf('args')}
            value={form.args.join('\n')}
            onChange={(text) => onChange({ args: text ? text.split('\n') : [] })}
          />
          <PairFields title="Environment" noun="Variable" pairs={form.env} {...bind('env')} />
        </>
      ) : (
        <>
          <TextField label="URL" mono placeholder="https://example.com/mcp" {...bind('url')} />
          <PairFields title="Headers" noun="Header" pairs={form.headers} {...bind('headers')} />
        </>
      )}
      <Disclosure title="Advanced">
        <AdvancedFields {...props} />
      </Disclosure>
    </>
  );
}

function AdvancedFields(props: FieldsProps) {
  const { form, onChange } = props;
  const bind = binder(props);
  const flag = (field: 'allow_http' | 'on_demand' | 'per_caller') => ({
    isSelected: form[field],
    onChange: (on: boolean) => onChange({ [field]: on }),
  });
  return (
    <>
      {form.transport === 'stdio' ? (
        <div className="columns">
          <TextField label="Working folder" mono {...bind('cwd')} />
          <TextField label="Environment file" mono {...bind('env_file')} />
        </div>
      ) : (
        <>
          <div className="columns">
            <TextField label="OAuth client ID" placeholder="Registered at sign-in" {...bind('client_id')} />
            <TextField
              label="OAuth client secret"
              type={canStore(form.client_secret) ? 'password' : 'text'}
              placeholder="Goes to the keychain"
              {...bind('client_secret')}
            />
            <TextField label="OAuth scope" {...bind('scope')} />
          </div>
          <TextField label="Certificate authority file" mono {...bind('ca_file')} />
          <Checkbox {...flag('allow_http')} description="Headers and secrets then cross the network unencrypted.">
            Allow plain http:// to another computer
          </Checkbox>
        </>
      )}
      <div className="columns">
        <NumberField label="Start timeout (s)" placeholder="120" {...bind('timeout')} />
        <NumberField label="Call timeout (s)" placeholder="300" {...bind('request_timeout')} />
        <Select label="Protocol" options={PROTOCOLS} {...bind('protocol')} />
      </div>
      <Checkbox {...flag('on_demand')} description="Meanwhile its tools are listed from the cache.">
        Start on first use, and stop when idle
      </Checkbox>
      <Checkbox {...flag('per_caller')} description="For servers that keep state, such as a browser.">
        Give each agent window its own connection
      </Checkbox>
    </>
  );
}
