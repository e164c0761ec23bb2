/** The port that a text names, or undefined. 0 asks for any free one. */
export const portIn = (text: string): number | undefined =>
  /^\d+$/.test(text) && Number(text) < 65_536 ? Number(text) : undefined;
