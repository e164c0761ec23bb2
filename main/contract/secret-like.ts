const SECRET_WORD =
  /^(?:\w*(?:token|secret|password|passwd|passphrase|apikey|credential|cookie)s?|keys?|pass|pwd|pat|pin|auth|authorization|bearer|jwt|sig|signature|session|(?:access|private|secret|auth)key)\d*$/;
/** A last word that makes the key describe a secret instead of holding one, as in TOKEN_FILE. */
const DESCRIBING_WORD =
  /^(?:file|path|dir|folder|url|uri|endpoint|host|port|id|name|user|username|type|mode|method|provider|scopes?|header|prefix|env|var|ttl|timeout|expiry|limit|count|length|enabled|required|stdin)$/;
const HARMLESS_KEY = /^(?:old)?pwd$|(?:^| )(?:max|min|no|use|skip|public|sort|primary|partition|cache|project) \w+$/;
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|oauth2?|basic|bearer|\d{1,3})$/i;
const REFERENCE = /(?<!\$)\$\{[^{}]*\}/;

const ISSUED_TOKEN =
  /^(?:(?:sk|pk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|ntn_|lin_api_|tvly-|sbp_|AIza|AKIA|eyJ)(?=.*[\dA-Z])[\w.-]{16,}$/;
const CREDENTIAL = /^(?:bearer|basic) +\S{6,}$|^-----BEGIN [A-Z ]*PRIVATE KEY|:\/\/[^\s/:@]*:[^\s/]+@/i;

const wordsOf = (key: string): string[] =>
  key
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? [];

/** Whether the name of a variable, header, flag or parameter says that it holds a secret. */
export function namesSecret(key: string): boolean {
  const words = wordsOf(key);
  if (DESCRIBING_WORD.test(words.at(-1) ?? '') || HARMLESS_KEY.test(words.join(' '))) return false;
  return words.some((word) => SECRET_WORD.test(word));
}

/** One unbroken run in which letters and digits alternate more than they do in any name. */
function looksRandom(value: string): boolean {
  if (!/^[\w+=-]{24,}$/.test(value)) return false;
  return value.split(/[-_]/).some((run) => run.length >= 20 && (run.match(/\d+/g)?.length ?? 0) >= 3);
}

/**
 * Whether `value`, written under `key`, is a literal secret: by the key's name or by the value's own shape.
 * A value that refers to a variable is not, and neither is a switch or a file's path.
 */
export function looksSecret(key: string, value: string): boolean {
  const text = value.trim();
  if (!text || REFERENCE.test(text) || SWITCH.test(text)) return false;
  if (ISSUED_TOKEN.test(text) || CREDENTIAL.test(text)) return true;
  if (namesSecret(key)) return !/^(?:~|\.{1,2}|[A-Za-z]:)[\\/]|^\/[\w./ -]+\.\w{2,5}$/.test(text);
  return looksRandom(text) && !/^(?:id|sha|hash|commit|rev|ref|digest)$/.test(wordsOf(key).at(-1) ?? '');
}
