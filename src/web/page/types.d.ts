// What the server and the page say to each other. A point is an index into `Drawing.points`.

type Colour = "black" | "white" | "red";
type Place = [x: number, y: number];
type Link = [from: number, to: number];

/** A move, or a record's edit of the board, after which `colour` is to move. */
interface Step {
  colour: Colour;
  action?: string;
  forced?: boolean;
  edit?: unknown;
}

/** A whole game. The server keeps none, so every call brings its own. */
interface Game {
  rules: string;
  setup: unknown;
  steps: Step[];
}

interface Drawing {
  surface: "wood" | "paper";
  /** How a point is shown: as a crossing of lines, a hexagonal cell, or a named node of a graph. */
  style: "lines" | "cells" | "nodes";
  radius: number;
  points: Place[];
  names: string[];
  lines: [Place, Place][];
  borders: [Place, Place][];
  stars: number[];
  holes: Place[];
  labels: [Place, string][];
  /** Where a point on a joined edge is seen again, beyond the opposite one. */
  echoes: [Place, number][];
  /** The ends of each side that a connection needs. Sides that win together share a number. */
  sides: [Link, number][];
  homes: [number, Colour][];
}

/** What choosing a point does: an action, the first half of one, or nothing and why. */
interface Offer {
  action?: string;
  hold?: boolean;
  why?: string;
}

interface Position {
  stones: (Colour | null)[];
  marked: [number, Colour][];
  enclosed: number[];
  enclosures: { colour: Colour; tiles: number[][]; fence: Link[] }[];
  rosettes: number[][];
  connection: Link[];
  anchored: number[];
  /** The stones of the latest turn, in the order of play. */
  latest: number[];
  jumps: Link[];
}

interface View {
  position: Position;
  offers: Offer[];
  /** Empty points that a rule of the moment forbids, such as a ko. */
  banned: number[];
  toMove: Colour;
  over: boolean;
  lastAction: string | null;
  players: { colour: Colour; notes: string[] }[];
  /** The stones that this turn still allows, in games of series. */
  stonesLeft: number | null;
  /** Medusa's marker: its steps towards White, and the most that it can take. */
  marker: [steps: number, range: number] | null;
  /** The name of the button that passes, if passing is legal. */
  pass: string | null;
  /** Whether all that is left of the turn is to end it. */
  isTurnSpent: boolean;
  swap: boolean;
  dagger: boolean;
  prompt: string | null;
}

interface Candidate {
  action: string;
  from: number | null;
  points: number[];
  winrate: number;
  variation: string[];
}

/** `colour`'s chance of winning, and its lead if the game has a count. */
interface Evaluation {
  colour: Colour;
  winrate: number;
  lead: number | null;
}

interface SearchReport {
  evaluation: Evaluation;
  ownership: [Colour, number][];
  candidates: Candidate[];
}

/** A line of a search's stream. When the engine is to play, the last has its choice, which may be `resign`. */
interface Thought {
  report?: SearchReport;
  choice?: string;
}

interface Judgement {
  dead: number[];
  seki: number[];
}

interface Count extends Judgement {
  territory: [number, Colour][];
  points: [Colour, number][];
  winner: Colour | null;
  verdict: string;
  /** Whether the players decide which stones are dead. */
  negotiable: boolean;
}

interface Start {
  game: Game;
  drawing: Drawing;
  view: View;
  title: string;
  summary: string[];
  settings: Record<string, string>;
  /** One board of each kind that these rules can be played on. */
  boards: string[];
  mostHandicap: number;
  /** The strongest level. */
  levels: number;
}

interface Card {
  title: string;
  rules: string;
  summary: string[];
  picture: { drawing: Drawing; position: Position } | null;
}

interface Catalogue {
  ruleSets: Card[];
  shelves: { title: string; cards: Card[] }[];
  keys: { name: string; about: string; words: string[] }[];
}

interface Defaults {
  /** The rules given on the command line. */
  rules: string | null;
  level: number;
}

/** What a record holds beside its moves. Comments are keyed by the number of steps before them. */
interface Notes {
  names: Partial<Record<Colour, string>>;
  facts: [property: string, text: string][];
  comments: Record<number, string>;
}

interface Calls {
  defaults: [null, Defaults];
  catalogue: [null, Catalogue];
  start: [{ rules: string; handicap?: number }, Start];
  graph: [Blob, string];
  view: [{ game: Game; dagger: boolean; held: number | null }, View];
  think: [{ game: Game; purpose: "play" | "analyse" | "glance"; level: number }, Thought];
  count: [{ game: Game; judged: Judgement | null; toggle: number | null }, Count];
  open: [Blob, { game: Game; notes: Notes; warnings: string[] }];
  save: [{ game: Game; notes: Notes; dead: number[] | null; resigned: Colour | null }, string];
}
