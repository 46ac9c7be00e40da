// One SVG board for every kind of game. It draws what the server describes, and knows no rule.

import { percent, svg } from "./dom.js";
import { middle, towards } from "./geometry.js";
import { areas, caption, disc, slab, strokes } from "./slab.js";

/** Bottom to top. */
const LAYERS = /** @type {const} */ (["ground", "shadows", "stones", "marks", "advice", "hand"]);

export class Board {
  /** @type {Map<number, {colour: Colour, parts: SVGElement[]}>} */
  #stones = new Map();
  #layers = Object.fromEntries(LAYERS.map((name) => [name, svg("g", { class: name })]));
  #isFirstShow = true;

  /**
   * @param {SVGSVGElement} element
   * @param {Drawing} drawing
   * @param {boolean} labelled
   */
  constructor(element, drawing, labelled) {
    this.element = element;
    this.drawing = drawing;
    const { group, box } = slab(drawing, labelled);
    // A tiny board is not blown up to fill the screen.
    const spare = labelled ? Math.max(0, 7 - Math.max(box.width, box.height)) : 0;
    const view = [box.x - spare / 2, box.y - spare / 2, box.width + spare, box.height + spare];
    element.setAttribute("viewBox", view.join(" "));
    element.setAttribute("class", `board ${drawing.surface}`);
    element.replaceChildren(group, ...Object.values(this.#layers));
  }

  /** @param {number} point */
  #at = (point) => this.drawing.points[point];

  /** @param {number[][]} lists */
  #places = (lists) => lists.map((points) => points.map(this.#at));

  /**
   * @param {number} point
   * @param {number} half
   * @param {string} kind
   */
  #square(point, half, kind) {
    const [x, y] = this.#at(point);
    return svg("rect", {
      x: x - half,
      y: y - half,
      width: 2 * half,
      height: 2 * half,
      rx: half / 3,
      class: kind,
    });
  }

  /** @param {number} point @param {number} arm @param {string} kind */
  #cross(point, arm, kind) {
    const [x, y] = this.#at(point);
    const diagonal = (/** @type {number} */ slope) =>
      /** @type {Place[]} */ ([-arm, arm].map((step) => [x + step, y + slope * step]));
    return strokes([diagonal(1), diagonal(-1)], kind);
  }

  /** @param {Link} link @param {string} kind */
  #arrow([from, to], kind) {
    const [start, end] = [this.#at(from), this.#at(to)];
    const arrow = strokes([[start, towards(end, start, 0.42)]], `arrow ${kind}`);
    arrow.setAttribute("marker-end", "url(#arrowhead)");
    return arrow;
  }

  /**
   * Only stones that change are touched, so that each can settle or fade.
   * @param {(Colour | null)[]} stones
   * @param {Set<number>} faint
   */
  #setStones(stones, faint) {
    const { radius } = this.drawing;
    stones.forEach((colour, point) => {
      const old = this.#stones.get(point);
      if (old && old.colour !== colour) {
        this.#stones.delete(point);
        old.parts.forEach((part) => part.classList.add("leaving"));
        setTimeout(() => old.parts.forEach((part) => part.remove()), 250);
      }
      if (colour && old?.colour !== colour) {
        const [x, y] = this.#at(point);
        const shadow = disc([x + 0.05, y + 0.08], radius * 1.17, "shadow");
        const stone = disc([x, y], radius, `stone ${colour}${this.#isFirstShow ? "" : " arriving"}`);
        stone.dataset.point = this.drawing.names[point];
        this.#layers.shadows.append(shadow);
        this.#layers.stones.append(stone);
        this.#stones.set(point, { colour, parts: [shadow, stone] });
      }
      this.#stones.get(point)?.parts.forEach((part) => part.classList.toggle("faint", faint.has(point)));
    });
    this.#isFirstShow = false;
  }

  /** @param {number[]} ring */
  #rosette(ring) {
    const places = ring.map(this.#at);
    const centre = middle(places);
    const petals = places.map((place) => disc(towards(centre, place, 0.22), 0.115, "petal"));
    return svg("g", { class: "rosette" }, areas([places], "garland"), ...petals, disc(centre, 0.1, "heart"));
  }

  /** @param {Position} position */
  #latest({ latest, stones }) {
    return latest.map((point, order) => {
      const kind = `latest on-${stones[point] ?? "empty"}`;
      // A dot is too small to carry a mark, so the mark goes round it.
      if (this.drawing.radius < 0.35) return disc(this.#at(point), 0.48, "halo");
      return latest.length > 1
        ? caption(this.#at(point), String(order + 1), this.drawing.radius, kind)
        : disc(this.#at(point), this.drawing.radius / 2, kind);
    });
  }

  /**
   * @param {Position} position
   * @param {{banned?: number[], count?: Count | null}} extras
   */
  show(position, { banned = [], count = null } = {}) {
    const { radius, echoes } = this.drawing;
    const stones = [...position.stones];
    for (const [point, colour] of position.marked) stones[point] = colour;
    const marked = position.marked.map(([point]) => point);
    this.#setStones(stones, new Set([...marked, ...position.enclosed, ...(count?.dead ?? [])]));
    this.#layers.ground.replaceChildren(
      ...position.enclosures.flatMap(({ colour, tiles, fence }) => [
        areas(this.#places(tiles), `enclosure ${colour}`),
        strokes(this.#places(fence), `fence ${colour}`),
      ]),
      ...echoes.flatMap(([place, point]) =>
        stones[point] ? disc(place, radius, `echo ${stones[point]}`) : [],
      ),
      ...banned.map((point) => this.#square(point, 0.2, "banned")),
    );
    this.#layers.marks.replaceChildren(
      ...position.rosettes.map((ring) => this.#rosette(ring)),
      ...marked.map((point) => this.#cross(point, 0.27, "marked")),
      ...position.anchored.map((point) => disc(this.#at(point), 0.09, "anchored")),
      strokes(this.#places(position.connection), "connection"),
      ...(count ? [] : position.jumps.map((jump) => this.#arrow(jump, "played"))),
      ...(count?.points.length ? [] : this.#latest(position)),
      ...(count?.territory ?? []).map(([point, colour]) => this.#square(point, 0.17, `territory ${colour}`)),
      ...(count?.seki ?? [])
        .filter((point) => !count?.dead.includes(point))
        .map((point) => this.#square(point, 0.17, "seki")),
    );
  }

  /**
   * Shows who is likely to own each point, and the engine's best actions.
   * @param {SearchReport["ownership"]} ownership
   * @param {Candidate[]} candidates
   */
  advise(ownership, candidates) {
    const shading = ownership.flatMap((owner, point) => {
      if (owner[1] < 0.12 || this.#stones.get(point)?.colour === owner[0]) return [];
      return this.#square(point, 0.07 + 0.2 * owner[1], `ownership ${owner[0]}`);
    });
    // Drawn from the worst up, so that the best covers any that share its point.
    const hints = candidates.toReversed().flatMap((candidate) => {
      const rank = candidate === candidates[0] ? "best" : "other";
      return candidate.points.flatMap((point) => [
        ...(candidate.from === null ? [] : [this.#arrow([candidate.from, point], "advised")]),
        disc(this.#at(point), 0.45, `hint ${rank}`),
        caption(this.#at(point), percent(candidate.winrate), 0.3, `odds ${rank}`),
      ]);
    });
    this.#layers.advice.replaceChildren(...shading, ...hints);
  }

  /**
   * Shows what the player is about to do.
   * @param {{colour: Colour, ghosts: number[], held: number | null, targets: number[], ring: number | null}} hand
   */
  hold({ colour, ghosts, held, targets, ring }) {
    const { radius } = this.drawing;
    const circled = (/** @type {number | null} */ point, /** @type {string} */ kind) =>
      point === null ? [] : [disc(this.#at(point), radius + 0.04, kind)];
    this.#layers.hand.replaceChildren(
      ...targets.map((point) => disc(this.#at(point), 0.17, "target")),
      ...ghosts.map((point) => disc(this.#at(point), radius, `ghost ${colour}`)),
      ...circled(held, "held"),
      ...circled(ring, "cursor"),
    );
  }
}

/**
 * A small board to look at.
 * @param {Drawing} drawing
 * @param {Position} position
 */
export function picture(drawing, position) {
  const element = svg("svg", { "aria-hidden": "true" });
  new Board(element, drawing, false).show(position);
  return element;
}
