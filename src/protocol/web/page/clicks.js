// The second half of a double click or tap must not press whatever the first half has brought under the pointer.

/** The system says when a mouse has double-clicked. For a finger, these milliseconds and pixels do. */
const [TAP_TIME, TAP_DISTANCE] = [1000, 30];

/** @param {EventTarget | null} target */
const controlOf = (target) =>
  target instanceof Element ? (target.closest("button, a, label, summary, #board, #chart") ?? target) : null;

export function guardDoubleClicks() {
  /** @type {{control: Element | null, x: number, y: number, time: number, isTouch: boolean} | null} */
  let first = null;
  /** How the next click is being made. One by a key has no pointer. @type {string | null} */
  let pointer = null;
  const onClick = (/** @type {MouseEvent} */ event) => {
    if (pointer === null) return;
    const { clientX: x, clientY: y } = event;
    const click = { control: controlOf(event.target), x, y, time: Date.now(), isTouch: pointer !== "mouse" };
    pointer = null;
    const isSecondTap =
      first?.isTouch &&
      click.time - first.time < TAP_TIME &&
      Math.hypot(x - first.x, y - first.y) < TAP_DISTANCE;
    const isSecond = event.detail > 1 || (click.isTouch && isSecondTap);
    if (first && isSecond && controlOf(document.elementFromPoint(first.x, first.y)) !== first.control) {
      event.preventDefault();
      event.stopPropagation();
    } else first = click;
  };
  document.addEventListener("pointerdown", (event) => (pointer = event.pointerType), { capture: true });
  document.addEventListener("keydown", () => (pointer = null), { capture: true });
  document.addEventListener("click", onClick, { capture: true });
}
