import { expect, onTestFinished, test } from 'vitest';
import { Redactor } from '../../main/secrets/redactor.ts';
import { Vault } from '../../main/secrets/vault.ts';
import { failure } from '../config/support.ts';
import { scratch } from '../support/scratch.ts';

export function openVault(home, env, options = {}) {
  const vault = new Vault({ home, env, redactor: new Redactor(), deadlineMs: 50_000, ...options });
  onTestFinished(() => vault.close());
  return vault;
}

/** What holds for the keychain and the encrypted file alike. */
export function behavesAsVault(env) {
  test('values outlive the vault, are redacted once read, and stay in their home', async () => {
    const home = scratch();
    const vault = openVault(home, env);
    const changes = [];
    vault.on('change', (name) => changes.push(name));
    await vault.set('__proto__', ' pässwörd\n🔑 ');
    await vault.set('GONE', 'value');
    expect([await vault.delete('GONE'), await vault.delete('GONE')]).toEqual([true, false]);
    expect(changes).toEqual(['__proto__', 'GONE', 'GONE']);

    const redactor = new Redactor();
    const again = openVault(home, env, { redactor });
    expect([await again.get('__proto__'), await again.get('constructor')]).toEqual([' pässwörd\n🔑 ', undefined]);
    expect(redactor.scrub('pässwörd')).toBe('[redacted]');
    expect(await openVault(scratch(), env).names()).toEqual([]);
  });

  test('everything is sealed under one unlisted key, and altered text is refused', async () => {
    const home = scratch();
    const vault = openVault(home, env);
    const texts = ['', 'one', 'x'.repeat(6000)];
    const sealed = await Promise.all(texts.map((text) => vault.seal(text)));
    const again = openVault(home, env);
    expect(await Promise.all(sealed.map((text) => again.unseal(text)))).toEqual(texts);
    expect([await again.names(), await again.get('patchbay.sealing-key')]).toEqual([[], undefined]);
    await expect(again.unseal(sealed[2].slice(0, -4))).rejects.toMatchObject(failure('cannot-unseal'));
    await expect(openVault(scratch(), env).unseal(sealed[1])).rejects.toMatchObject(failure('cannot-unseal'));
  });
}
