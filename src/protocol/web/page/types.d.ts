// What the server and the page say to each other. A point is an index into `Drawing.points`.

type Colour = "black" | "white" | "red";
type Place = [x: number, y: number];
type Change = [point: number, stone: Colour | null];
type Link = [from: number, to: number];

/** A move, or a record's edit of the board, after which `colour` is to move. */
interface Step {
  colour: Colour | null;
  action?: string;
  forced?: boolean;
  edit?: Change[];
}

type Move = { colour: Colour; action: string };

/** A whole game. The server keeps none, so every call brings its own. */
interface Game {
  rules: string;
  setup: { handicap: number } | null;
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
  /** Coordinates, each with its place in its row or column. */
  labels: [Place, string, number][];
  /** Whether each point carries its own name instead. */
  named: boolean;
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
  /** Why the turn stopped short or the game ended, and the points that this is about. */
  reason: string | null;
  concerned: number[];
  /** Where the next stone may go, if a rule leaves it few points. */
  targets: number[];
}

interface Candidate {
  action: string;
  from: number | null;
  points: number[];
  winrate: number;
  variation: string[];
  /** Where the action and each of that variation's put stones. */
  stones: [Colour, number[]][];
}

/** `colour`'s chance of winning, and its lead if the game has a count. */
interface Evaluation {
  colour: Colour;
  winrate: number;
  lead: number | null;
  best?: string | null;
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
  evaluation: Evaluation;
}

interface Start {
  game: Game;
  drawing: Drawing;
  view: View;
  title: string;
  /** The rules in force, in paragraphs. */
  summary: string[];
  headings: string[];
  settings: Record<string, string>;
  /** One board of each kind that these rules can be played on. */
  boards: string[];
  handicap: number;
  mostHandicap: number;
  hasLongTurns: boolean;
  hasProblems: boolean;
  /** The strongest level. */
  levels: number;
  /** Strongest first. */
  ranks: string[];
}

/** A level, or a rank such as "8k". A seat at level 0 is a person's. */
type Skill = number | string;

interface Card {
  title: string;
  rules: string;
  summary: string[];
  picture: { drawing: Drawing; position: Position } | null;
}

interface Catalogue {
  ruleSets: Card[];
  shelves: { title: string; cards: Card[] }[];
  keys: { name: string; about: string; words: string[]; meanings: string[] }[];
}

interface Defaults {
  /** The rules given on the command line. */
  rules: string | null;
  level: Skill;
}

/** A shape, a label, or a line between two points. */
interface Mark {
  kind: string;
  points: number[];
  text?: string;
  role?: "stake" | "region";
}

/** A node is named by its place in `Sheet.nodes`. */
interface TreeNode {
  parent: number | null;
  /** The first goes on with the same line. */
  children: number[];
  steps: Step[];
  comment?: string;
  marks?: Mark[];
  /** Why its position cannot be shown. */
  fault?: string;
  resigned?: Colour;
  /** As agreed at the count. */
  dead?: number[];
  seki?: number[];
  /** The child that was last on the board. */
  next?: number;
  evaluation?: Evaluation;
}

/** What the server makes of one game's text. */
interface Opened {
  start: Game;
  nodes: TreeNode[];
  /** The engine's strength in each seat that it holds. */
  levels: Partial<Record<Colour, Skill>>;
  names: Partial<Record<Colour, string>>;
  facts: [label: string, text: string][];
  /** The node on the board. */
  at: number;
}

interface Sheet extends Opened {
  /** How many of the nodes came from the record. */
  recorded: number;
  paused: boolean;
  /** Each deleted node, its place among its siblings, and how many nodes there were then. */
  cuts: { id: number; place: number; nodes: number }[];
  problem: Problem | null;
}

interface Task {
  solver: Colour;
  stake: number[];
  text: string;
}

interface Verdict {
  kind: "right" | "solved" | "wrong";
  text: string;
  reply: string | null;
}

/** The position at a node, being played against the solver. */
interface Problem {
  from: number;
  task: Task | null;
  verdicts: Record<number, Verdict | undefined>;
}

/** One game of a file, as SGF. */
interface Source {
  title: string;
  text: string | null;
  warnings: string[];
}

/** A new game has a date and no text. One from a file gets its sheet when it is first shown. */
interface Page extends Source {
  date: string | null;
  sheet: Sheet | null;
}

interface Session {
  /** The name of the file that was opened. */
  name: string | null;
  pages: Page[];
  current: number;
  /** When it last changed, or 0 if it has not since it was opened or saved. */
  changed: number;
  shows: { winrate: boolean; ownership: boolean };
  /** The key of its copy in local storage. */
  copy?: string;
}

/** What a tab stored before games were trees. */
interface EarlierSession extends Pick<Sheet, "levels" | "paused">, Pick<Session, "shows"> {
  game: Game;
  at: number;
  notes: unknown;
  evaluations: Record<number, Evaluation | undefined>;
  resigned: Colour | null;
  judged: Judgement | null;
}

interface Calls {
  defaults: [null, Defaults];
  catalogue: [null, Catalogue];
  start: [{ rules: string; handicap?: number }, Start];
  graph: [Blob, string];
  view: [{ game: Game; dagger: boolean; held: number | null }, View];
  think: [{ game: Game; purpose: "play" | "analyse" | "glance"; level: Skill }, Thought];
  count: [
    { game: Game; judged: { dead: number[]; seki: number[] | null } | null; toggle: number | null },
    Count,
  ];
  read: [Blob, Source[]];
  sheet: [string, Opened & { poses: boolean; warnings: string[] }];
  write: [Page[], string];
  pose: [{ game: Game; stake: number[]; region: number[] }, Task];
  answer: [{ game: Game; task: Task; steps: Step[] }, Verdict];
  save: [{ game: Game; notes: unknown; dead: number[] | null; resigned: Colour | null }, string];
}
