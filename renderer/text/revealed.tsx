/** Controls, bidirectional overrides, zero-width characters and tags. Tabs and line ends are left alone. */
const INVISIBLE = /((?:(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}])+)/u;

const codePoints = (run: string) =>
  [...run].map((letter) => `U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`).join(' ');

/** Text that the user is asked to judge, with its invisible characters spelled out. */
export function Revealed({ text }: { text: string }) {
  return text.split(INVISIBLE).map((part, index) =>
    index % 2 ? (
      <mark key={index} className="invisible-characters" title="Invisible characters">
        {codePoints(part)}
      </mark>
    ) : (
      part
    ),
  );
}
