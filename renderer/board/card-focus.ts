const cardsIn = (area: Element) => [...area.querySelectorAll<HTMLElement>('.task-card')];

/** The card that an arrow key leads to: along its column through all lanes, or level with it in the next that has any. */
export function cardBeside(card: HTMLElement, across: number, down: number): HTMLElement | undefined {
  const from = card.getBoundingClientRect();
  const all = cardsIn(card.closest('.kanban') ?? card).map((element) => ({
    element,
    box: element.getBoundingClientRect(),
  }));
  if (across === 0) {
    const column = all
      .filter(({ box }) => Math.abs(box.left - from.left) < from.width / 2)
      .map(({ element }) => element);
    return column[column.indexOf(card) + down];
  }
  const lane = card.closest('.board-lane');
  const [nearest] = all
    .filter(({ element, box }) => lane?.contains(element) && (box.left - from.left) * across > from.width / 2)
    .sort(
      (a, b) => (a.box.left - b.box.left) * across || Math.abs(a.box.top - from.top) - Math.abs(b.box.top - from.top),
    );
  return nearest?.element;
}

/** Keeps the keyboard with a card that has been moved: on its new cell, and on the card itself if it shows up there. */
export function followCard(cell: HTMLElement, id: string): void {
  cell.focus();
  const find = () =>
    cardsIn(cell)
      .find((card) => card.dataset.task === id)
      ?.focus();
  const observer = new MutationObserver(find);
  observer.observe(cell, { childList: true, subtree: true });
  cell.addEventListener('blur', () => observer.disconnect(), { once: true });
}
