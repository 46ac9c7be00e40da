// One SVG board for every kind of game. It draws what the server describes, and knows no rule.

import { percent, svg } from "./dom.js";
import { bounds, hexagon, middle, towards } from "./geometry.js";
import { areas, caption, disc, goban, strokes } from "./goban.js";

/** Bottom to top. */
const LAYERS = /** @type {const} */ (["ground", "shadows", "stones", "marks", "markup", "advice", "preview"]);

/** The smallest font that is drawn, in pixels. */
const LEGIBLE = 10.5;

/**
 * That size in the board's own units, to a twentieth.
 * @param {SVGSVGElement} element
 * @param {Drawing} drawing
 */
export function minFontSize(element, drawing) {
  const box = bounds([...drawing.points, ...drawing.wrapped.map(([place]) => place)], 1.6);
  const { width, height } = (element.parentElement ?? element).getBoundingClientRect();
  const scale = Math.min(width / box.width, height / box.height);
  return scale > 0 ? Math.ceil((20 * LEGIBLE) / scale) / 20 : 0;
}

export class Board {
  /** @type {Map<number, {colour: Colour, parts: SVGElement[]}>} */
  #stones = new Map();
  #layers = Object.fromEntries(LAYERS.map((name) => [name, svg("g", { class: name })]));
  #isFirstShow = true;

  /**
   * @param {SVGSVGElement} element
   * @param {Drawing} drawing
   * @param {number | null} minFont The smallest legible font size, or `null` in a thumbnail.
   */
  constructor(element, drawing, minFont) {
    this.element = element;
    this.drawing = drawing;
    this.minFont = minFont;
    const { group, box } = goban(drawing, minFont);
    // A tiny board is not blown up to fill the screen.
    const spare = minFont !== null ? Math.max(0, 7 - Math.max(box.width, box.height)) : 0;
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
      /** @type {Vec2[]} */ ([-arm, arm].map((step) => [x + step, y + slope * step]));
    return strokes([diagonal(1), diagonal(-1)], kind);
  }

  /**
   * Text that stays inside a disc, which by default is a stone.
   * @param {number} point
   * @param {string} text
   * @param {number} size
   * @param {string} kind
   */
  #caption = (point, text, size, kind, radius = 0.48) =>
    caption(this.#at(point), text, Math.max(size, this.minFont ?? 0), kind, 1.7 * radius);

  /** @param {PointPair} link @param {string} kind */
  #arrow([from, to], kind) {
    const [start, end] = [this.#at(from), this.#at(to)];
    const arrow = strokes([[start, towards(end, start, 0.42)]], `arrow ${kind}`);
    arrow.setAttribute("marker-end", "url(#arrowhead)");
    return arrow;
  }

  /**
   * Only stones that change are touched, so that each can be animated as it appears or disappears.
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
      const mark =
        latest.length > 1
          ? this.#caption(point, String(order + 1), this.drawing.radius, kind)
          : disc(this.#at(point), this.drawing.radius / 2, kind);
      mark.dataset.at = String(point);
      return mark;
    });
  }

  /**
   * @param {Position} position
   * @param {{banned?: number[], count?: Count | null}} extras
   */
  show(position, { banned = [], count = null } = {}) {
    const { radius, wrapped } = this.drawing;
    const stones = [...position.stones];
    for (const [point, colour] of position.marked) stones[point] = colour;
    const marked = position.marked.map(([point]) => point);
    this.#setStones(stones, new Set([...marked, ...position.enclosed, ...(count?.dead ?? [])]));
    this.#layers.ground.replaceChildren(
      ...position.enclosures.flatMap(({ colour, tiles, fence }) => [
        areas(this.#places(tiles), `enclosure ${colour}`),
        strokes(this.#places(fence), `fence ${colour}`),
      ]),
      ...wrapped.flatMap(([place, point]) =>
        stones[point] ? disc(place, radius, `wrapped ${stones[point]}`) : [],
      ),
      ...banned.map((point) => this.#square(point, 0.2, "banned")),
    );
    this.#layers.marks.replaceChildren(
      ...position.rosettes.map((ring) => this.#rosette(ring)),
      ...marked.map((point) => this.#cross(point, 0.27, "marked")),
      ...position.anchored.map((point) => disc(this.#at(point), 0.09, "anchored")),
      strokes(this.#places(position.connection), "connection"),
      ...(count ? [] : position.jumps.map((jump) => this.#arrow(jump, "played"))),
      ...(count?.sums.length ? [] : this.#latest(position)),
      ...(count?.territory ?? []).map(([point, colour]) => this.#square(point, 0.17, `territory ${colour}`)),
      ...(count?.seki ?? [])
        .filter((point) => !count?.dead.includes(point))
        .map((point) => this.#square(point, 0.17, "seki")),
    );
  }

  /** @param {Markup} mark */
  #mark({ kind, points, text = "" }) {
    if (kind === "arrow") return [this.#arrow([points[0], points[1]], "drawn")];
    if (kind === "line") return [strokes(this.#places([points]), "arrow drawn")];
    return points.flatMap((point) => {
      const stone = this.#stones.get(point)?.colour;
      const [place, classes] = [this.#at(point), `mark ${kind} on-${stone ?? "empty"}`];
      if (kind === "circle") return disc(place, 0.25, classes);
      if (kind === "concerned") return disc(place, this.drawing.radius, classes);
      if (kind === "better") return disc(place, 0.36, classes);
      if (kind === "stake") return disc(place, 0.12, classes);
      if (kind === "cross") return this.#cross(point, 0.2, classes);
      if (kind === "triangle") return areas([hexagon(place, 0.31).filter((_, at) => at % 2 === 0)], classes);
      if (kind === "square" || kind === "selected")
        return this.#square(point, kind === "square" ? 0.22 : 0.4, classes);
      const size = Math.max(this.minFont ?? 0, Math.min(0.55, 1.1 / text.length));
      const label = caption(place, text, size, classes);
      return stone ? label : [disc(place, 0.36, "backdrop"), label];
    });
  }

  /**
   * Shows a record's markup, and then the letters of variations where it has left room.
   * @param {Markup[]} marks
   * @param {Markup[]} letters
   */
  annotate(marks, letters) {
    const taken = new Set(marks.flatMap(({ points }) => points));
    const all = [...marks, ...letters.filter(({ points }) => !taken.has(points[0]))];
    this.#layers.markup.replaceChildren(...all.flatMap((mark) => this.#mark(mark)));
    for (const latest of this.#layers.marks.querySelectorAll(".latest")) {
      latest.classList.toggle("covered", taken.has(Number(latest.getAttribute("data-at"))));
    }
  }

  /**
   * Shows who is likely to own each point, and the engine's best actions.
   * @param {SearchReport["ownership"]} ownership
   * @param {Candidate[]} candidates
   * @param {Candidate | undefined} followed The one whose variation is shown.
   */
  advise(ownership, candidates, followed) {
    const shading = ownership.flatMap((owner, point) => {
      if (owner[1] < 0.12 || this.#stones.get(point)?.colour === owner[0]) return [];
      return this.#square(point, 0.07 + 0.2 * owner[1], `ownership ${owner[0]}`);
    });
    const minFont = this.minFont ?? 0;
    const radius = Math.max(0.45, 0.72 * minFont);
    const hint = (/** @type {Candidate} */ candidate) => {
      const rank = candidate === candidates[0] ? "best" : "other";
      const winrate = minFont > 0.3 ? percent(candidate.winrate).slice(0, -1) : percent(candidate.winrate);
      return candidate.points.flatMap((point) => [
        ...(candidate.from === null ? [] : [this.#arrow([candidate.from, point], "advised")]),
        disc(this.#at(point), radius, `hint ${rank}`),
        this.#caption(point, winrate, 0.3, `winrate-label ${rank}`, radius),
      ]);
    };
    // Where legible discs are wider than the points, there is room for only one.
    const isCrowded = radius > 0.5;
    const later = isCrowded ? [] : (followed?.stones ?? []).slice(1);
    const pv = later.map(([colour, points], order) =>
      points.flatMap((point) => [
        disc(this.#at(point), radius, `pv ${colour}`),
        this.#caption(point, String(order + 2), 0.45, `mark on-${colour}`),
      ]),
    );
    const covered = new Set(later.flatMap(([, points]) => points));
    const others = candidates.filter(
      (other) => other !== followed && !isCrowded && !other.points.some((point) => covered.has(point)),
    );
    // The earliest and the best are drawn last, so that they cover any that share their point.
    const hints = [
      ...others.reverse().flatMap(hint),
      ...pv.reverse().flat(),
      ...(followed ? hint(followed) : []),
    ];
    this.#layers.advice.replaceChildren(...shading, ...hints);
  }

  /**
   * Previews the action that the player is about to make.
   * @param {{colour: Colour, ghosts: number[], selected: number | null, targets: number[], near: number[], ring: number | null}} action
   */
  preview({ colour, ghosts, selected, targets, near, ring }) {
    const { radius } = this.drawing;
    const circled = (/** @type {number | null} */ point, /** @type {string} */ kind) =>
      point === null ? [] : [disc(this.#at(point), radius + 0.04, kind)];
    this.#layers.preview.replaceChildren(
      ...targets.map((point) => disc(this.#at(point), 0.17, "target")),
      ...ghosts.map((point) => disc(this.#at(point), radius, `ghost ${colour}`)),
      ...near.flatMap((point) => circled(point, "near")),
      ...circled(selected, "picked"),
      ...circled(ring, "cursor"),
    );
  }
}

/**
 * A thumbnail of a position.
 * @param {Drawing} drawing
 * @param {Position} position
 */
export function picture(drawing, position) {
  const element = svg("svg", { "aria-hidden": "true" });
  new Board(element, drawing, null).show(position);
  return element;
}
