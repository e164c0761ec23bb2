import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blankProfile } from '../../main/contract/blank-profile.ts';
import { hasTool, withLaterTools, withServer, withTool } from '../../renderer/policy/profile-edits.ts';

const TOOLS = ['read', 'write', '__proto__'];

test('ticks stay as the user set them, whether or not later tools get in', () => {
  const edit = fc.record({ tool: fc.constantFrom(...TOOLS, 'later'), on: fc.boolean() });
  fc.assert(
    fc.property(fc.array(edit), (edits) => {
      const wanted = new Map([...TOOLS, 'later'].map((tool) => [tool, true]));
      let profile = blankProfile();
      for (const { tool, on } of edits) {
        wanted.set(tool, on);
        profile = tool === 'later' ? withLaterTools(profile, 'files', on, TOOLS) : withTool(profile, 'files', tool, on);
      }
      expect([...wanted.keys()].map((tool) => hasTool(profile, 'files', tool))).toEqual([...wanted.values()]);
      expect(hasTool(profile, 'another', 'read')).toBe(true);
    }),
  );
});

test('leaving one server out keeps the others', () => {
  expect(withServer(blankProfile(), 'b', false, ['a', 'b', 'c']).servers).toEqual(['a', 'c']);
});
