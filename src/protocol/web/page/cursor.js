// Pointing at the board with a mouse, a finger or the keyboard.

import { argmin, distance, middle } from "./geometry.js";

/** Below this spacing in pixels a finger covers several points, so the first tap only moves the cursor. */
const FINGER = 28;

/** @type {Record<string, Vec2 | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Cursor {
  /** @type {number | null} */
  point = null;
  /** Whether there is no mouse pointer to show where it is. */
  needsRing = false;
  /** @type {Pick<Drawing, "points" | "wrapped" | "neighbours">} */
  #drawing = { points: [], wrapped: [], neighbours: [] };
  #element;
  #onMove;
  #isTouch = false;

  /**
   * @param {SVGSVGElement} element
   * @param {() => void} onMove
   * @param {(point: number) => void} onChoose
   */
  constructor(element, onMove, onChoose) {
    this.#element = element;
    this.#onMove = onMove;
    element.addEventListener("pointerdown", (event) => (this.#isTouch = event.pointerType === "touch"));
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") this.#moveTo(this.#under(event), false);
    });
    element.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") this.#moveTo(null, false);
    });
    element.addEventListener("blur", () => this.#moveTo(null, false));
    element.addEventListener("click", (event) => {
      const point = this.#under(event);
      const spacing = (element.getScreenCTM()?.a ?? 0) * (window.visualViewport?.scale ?? 1);
      const onlyAims = this.#isTouch && spacing < FINGER && point !== this.point;
      // A finger cannot hover, so where neighbours need showing the cursor stays on its point.
      const stays = !this.#isTouch || onlyAims || this.#drawing.neighbours.length > 0;
      this.#moveTo(stays ? point : null, onlyAims);
      if (point !== null && !onlyAims) onChoose(point);
    });
    element.addEventListener("keydown", (event) => {
      const direction = DIRECTIONS[event.key];
      const chooses = event.key === "Enter" || event.key === " ";
      if ((!direction && !chooses) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const { points } = this.#drawing;
      if (this.point === null) {
        const centre = middle(points);
        const central = argmin(points, (place) => distance(place, centre));
        this.#moveTo(central, true);
      } else if (direction) this.#moveTo(this.#beyond(points[this.point], direction) ?? this.point, true);
      else if (!event.repeat) onChoose(this.point);
    });
  }

  /** @param {Drawing} drawing */
  reset(drawing) {
    this.#drawing = drawing;
    this.point = null;
  }

  /** @param {number | null} point @param {boolean} needsRing */
  #moveTo(point, needsRing) {
    if (point === this.point && needsRing === this.needsRing) return;
    [this.point, this.needsRing] = [point, needsRing];
    this.#onMove();
  }

  /** @param {MouseEvent} event */
  #under(event) {
    const { points, wrapped } = this.#drawing;
    const toBoard = this.#element.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toBoard);
    const nearest = argmin([...points, ...wrapped.map(([place]) => place)], (place) => {
      const gap = distance(place, [x, y]);
      return gap < 0.68 ? gap : Infinity;
    });
    return nearest === null || nearest < points.length ? nearest : wrapped[nearest - points.length][1];
  }

  /**
   * The nearest point in a direction. Of two that are equally near, up and down choose opposite sides, so
   * that one undoes the other on a hex board.
   * @param {Vec2} from
   * @param {Vec2} direction
   */
  #beyond([x, y], [dx, dy]) {
    return argmin(this.#drawing.points, ([u, v]) => {
      const [along, across] = [(u - x) * dx + (v - y) * dy, (u - x) * dy - (v - y) * dx];
      return along > 0.01 ? along + 1.5 * Math.abs(across) + 0.01 * across : Infinity;
    });
  }
}
