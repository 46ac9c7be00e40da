// Plane geometry for the board. One unit is the distance between neighbouring points.

/** @param {Vec2} a @param {Vec2} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Vec2[]} places */
export const polyline = (places) => `M${places.map(([x, y]) => `${x.toFixed(3)} ${y.toFixed(3)}`).join("L")}`;

/** @param {Vec2[]} places */
export const polygon = (places) => `${polyline(places)}Z`;

/**
 * @param {Vec2} from
 * @param {Vec2} to
 * @param {number} length
 * @returns {Vec2}
 */
export function towards(from, to, length) {
  const share = length / (distance(from, to) || 1);
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
}

/**
 * @param {Vec2[]} places
 * @returns {Vec2}
 */
export function middle(places) {
  const mean = (/** @type {0 | 1} */ axis) => places.reduce((sum, at) => sum + at[axis], 0) / places.length;
  return [mean(0), mean(1)];
}

/**
 * The corners of a hexagon that stands on one of them.
 * @param {Vec2} centre
 * @param {number} radius
 * @returns {Vec2[]}
 */
export function hexagon([x, y], radius) {
  const angles = [0, 1, 2, 3, 4, 5].map((corner) => (corner * Math.PI) / 3);
  return angles.map((angle) => [x + radius * Math.sin(angle), y - radius * Math.cos(angle)]);
}

/** @param {Vec2[]} places @param {number} margin */
export function bounds(places, margin) {
  const [xs, ys] = [places.map((at) => at[0]), places.map((at) => at[1])];
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
  return { x, y, width: Math.max(...xs) + margin - x, height: Math.max(...ys) + margin - y };
}

/**
 * The convex hull, clockwise on the screen, without points that lie along its edges.
 * @param {Vec2[]} places
 */
export function hull(places) {
  const half = (/** @type {Vec2[]} */ sorted) => {
    /** @type {Vec2[]} */
    const chain = [];
    for (const next of sorted) {
      while (chain.length > 1) {
        const [a, b] = chain.slice(-2);
        if ((b[0] - a[0]) * (next[1] - a[1]) - (b[1] - a[1]) * (next[0] - a[0]) > 0.05) break;
        chain.pop();
      }
      chain.push(next);
    }
    return chain.slice(0, -1);
  };
  const sorted = places.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}

/**
 * A clockwise convex polygon with each edge moved outwards.
 * @param {Vec2[]} corners
 * @param {number} margin
 * @returns {Vec2[]}
 */
export function widened(corners, margin) {
  const normal = (/** @type {Vec2} */ a, /** @type {Vec2} */ b) =>
    towards([0, 0], [b[1] - a[1], a[0] - b[0]], 1);
  return corners.map((corner, at) => {
    const before = normal(corners[(at + corners.length - 1) % corners.length], corner);
    const after = normal(corner, corners[(at + 1) % corners.length]);
    const reach = margin / (1 + before[0] * after[0] + before[1] * after[1]);
    return [corner[0] + reach * (before[0] + after[0]), corner[1] + reach * (before[1] + after[1])];
  });
}

/**
 * The path of a polygon with rounded corners.
 * @param {Vec2[]} corners
 * @param {number} radius
 */
export function rounded(corners, radius) {
  const turns = corners.map((corner, at) => {
    const before = corners[(at + corners.length - 1) % corners.length];
    const after = corners[(at + 1) % corners.length];
    return `${towards(corner, before, radius)}Q${corner} ${towards(corner, after, radius)}`;
  });
  return `M${turns.join("L")}Z`;
}

/**
 * A way between two places that is straight, except that it goes round any other place that it would come too near.
 * Places must be over twice `clearance` apart, so that going round one cannot lead into another.
 * @param {Vec2} from
 * @param {Vec2} to
 * @param {Vec2[]} places
 * @param {number} clearance
 * @returns {Vec2[]}
 */
export function detour(from, to, places, clearance) {
  /** The straight pieces in half a circle. */
  const PIECES = 8;
  const length = distance(from, to);
  const [dx, dy] = towards([0, 0], [to[0] - from[0], to[1] - from[1]], 1);
  const inTheWay = [];
  for (const [x, y] of places) {
    const along = (x - from[0]) * dx + (y - from[1]) * dy;
    const across = (y - from[1]) * dx - (x - from[0]) * dy;
    // The two ends are among the places, and no other is that near to either.
    if (Math.abs(across) < clearance && along > clearance && along < length - clearance)
      inTheWay.push({ x, y, along, across });
  }
  const arcs = inTheWay
    .sort((a, b) => a.along - b.along)
    .flatMap(({ x, y, across }) => {
      const [half, side] = [Math.acos(Math.abs(across) / clearance), across > 0 ? -1 : 1];
      const pieces = Math.ceil((2 * half * PIECES) / Math.PI);
      return Array.from({ length: pieces + 1 }, (_, at) => {
        const angle = half * ((2 * at) / pieces - 1);
        const [ahead, aside] = [clearance * Math.sin(angle), side * clearance * Math.cos(angle)];
        return /** @type {Vec2} */ ([x + ahead * dx - aside * dy, y + ahead * dy + aside * dx]);
      });
    });
  return [from, ...arcs, to];
}

/**
 * The index of the place with the least cost, if any is finite.
 * @param {Vec2[]} places
 * @param {(place: Vec2) => number} cost
 */
export function argmin(places, cost) {
  const costs = places.map(cost);
  const least = Math.min(...costs);
  return least < Infinity ? costs.indexOf(least) : null;
}
