// The messages between the server and the page, and what the page stores. A point is an index into `Drawing.points`.

type Colour = "black" | "white" | "red";
type Vec2 = [x: number, y: number];
type Change = [point: number, stone: Colour | null];
type PointPair = [from: number, to: number];

/** A move, or a record's edit of the board, after which `colour` is to move. */
interface Step {
  colour: Colour | null;
  action?: string;
  forced?: boolean;
  edit?: Change[];
}

type Move = { colour: Colour; action: string };

/** A whole game. The server keeps none, so every call brings its own. */
interface GameLine {
  rules: string;
  setup: { handicap: number } | null;
  steps: Step[];
}

interface Drawing {
  surface: "wood" | "paper";
  /** How a point is shown: as a crossing of lines, a hexagonal cell, or a named node of a graph. */
  style: "lines" | "cells" | "nodes";
  radius: number;
  points: Vec2[];
  names: string[];
  lines: [Vec2, Vec2][];
  borders: [Vec2, Vec2][];
  /** Each point's, on a board where they are not simply the points beside it. Otherwise it is empty. */
  neighbours: number[][];
  stars: number[];
  holes: Vec2[];
  /** Coordinates, each with its place in its row or column. */
  labels: [Vec2, string, number][];
  /** Whether each point carries its own name instead. */
  named: boolean;
  /** Where a point on a joined edge is seen again, beyond the opposite one. */
  wrapped: [Vec2, number][];
  /** The ends of each side that a connection needs. Sides that win together share a number. */
  sides: [PointPair, number][];
  homes: [number, Colour][];
}

/** What choosing a point does: an action, the first half of one, or nothing and why. */
interface Offer {
  action?: string;
  select?: boolean;
  why?: string;
}

interface Position {
  stones: (Colour | null)[];
  marked: [number, Colour][];
  enclosed: number[];
  enclosures: { colour: Colour; tiles: number[][]; fence: PointPair[] }[];
  rosettes: number[][];
  connection: PointPair[];
  anchored: number[];
  /** The stones of the latest turn, in the order of play. */
  latest: number[];
  jumps: PointPair[];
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
  /** For each seat, what its clock shows now, and then each time that it has run down during the next move. */
  clocks: Partial<Record<Colour, ClockReading[]>> | null;
}

interface ClockReading {
  seconds: number;
  /** 0 in main time, and then the stones due in this period, or the periods left. */
  count: number;
}

/** A seat keeps its clock through a swap. */
interface Clocks {
  control: string;
  /** After each seat's last move. */
  left: Partial<Record<Colour, ClockReading>>;
  /** The seat that has just moved, and the milliseconds that it took. */
  charge: [Colour, number] | null;
}

type CountParts = Record<"stones" | "territory" | "prisoners" | "komi" | "other" | "total", number>;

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
}

/** A review's evaluation, which is Black's. */
interface Figures {
  win_rate: number;
  lead: number | null;
}

/** A lesson as `kalpa review --json` gives it, with what the page needs to draw it. It is sent back whole. */
interface Lesson {
  move: number;
  colour: Colour;
  played: string;
  sentence: string;
  /** The names of the stones at stake. */
  stones: string[];
  better: Move[];
  punishment: Move[];
  /** Its place in the review's order. */
  rank: number;
  title: string;
  loss: string;
  isVeryBad: boolean;
  /** The better line, and the punishment if there is one, as text. */
  lines: string[];
  /** Where the better move jumps from, and where it puts stones. */
  from: number | null;
  points: number[];
  /** Whether its quiz has been solved. */
  isSolved?: boolean;
}

interface ReviewView {
  figures: [node: number, Figures][];
  lessons: [node: number, Lesson][];
  isComplete: boolean;
}

interface ReviewMessage {
  stage: "quick_pass" | "checking" | "done";
  progress: number;
  review: ReviewView;
  /** The nodes that the record's own review wrote on: the comment that was sent, and the node without that review. */
  erased: { id: number; was: string; now: TreeNode }[];
}

interface SearchReport {
  evaluation: Evaluation;
  ownership: [Colour, number][];
  candidates: Candidate[];
}

/** One message of a search's stream. When the engine is to play, the last has its choice, which may be `resign`. */
interface SearchMessage {
  report?: SearchReport;
  choice?: string;
}

interface Judgement {
  dead: number[];
  seki: number[];
}

interface Count extends Judgement {
  territory: [number, Colour][];
  /** Empty unless the game is decided by a count. */
  sums: [Colour, CountParts][];
  winner: Colour | null;
  verdict: string;
  /** What the board does not show about the result, and the points that this is about. */
  reasons: string[];
  concerned: number[];
  /** Whether the players decide which stones are dead. */
  negotiable: boolean;
  evaluation: Evaluation;
}

interface Start {
  game: GameLine;
  drawing: Drawing;
  view: View;
  title: string;
  /** The rules in force, in paragraphs. */
  summary: string[];
  headings: string[];
  settings: Record<string, string>;
  /** One board of each kind that these rules can be played on. */
  boards: string[];
  /** The usual sides of a plain grid that suit these rules. */
  sizes: number[];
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
  sections: { title: string; cards: Card[] }[];
  keys: { name: string; about: string; words: string[]; meanings: string[] }[];
}

interface Defaults {
  /** The rules given on the command line. */
  rules: string | null;
  level: Skill;
  /** Whether the command line gave that level. */
  isLevelChosen: boolean;
}

/** What the dialog was last started with, which it offers again. */
interface Preferences {
  level?: Skill;
  /** For the rule sets. */
  board?: string;
}

/** A shape, a label, or a line between two points. */
interface Markup {
  kind: string;
  points: number[];
  text?: string;
  role?: "stake" | "region";
}

/** A node is named by its place in `GameTree.nodes`. */
interface TreeNode {
  parent: number | null;
  /** The first goes on with the same line. */
  children: number[];
  steps: Step[];
  comment?: string;
  name?: string;
  /** The record's sign for the move, such as `?` or `!`. */
  judgement?: string;
  marks?: Markup[];
  /** The clicks that made a setup node. */
  edits?: Step[];
  /** Whether the user has made its line the main one. */
  isPromoted?: boolean;
  /** Why its position cannot be shown. */
  fault?: string;
  /** Who loses here, by resigning or else on time. */
  resigned?: Colour;
  isTimeout?: boolean;
  /** The mover's clock after the move. */
  left?: ClockReading;
  /** The milliseconds that the side to move has used here, until it moves. */
  spent?: number;
  /** What its view said, once it has been on the board. */
  seen?: Pick<View, "over" | "isTurnSpent" | "reason" | "concerned">;
  /** As agreed at the count. */
  dead?: number[];
  seki?: number[];
  /** The child that was last on the board. */
  next?: number;
  /** By the latest search of its position. */
  evaluation?: Evaluation;
  /** Its part of a review. */
  figures?: Figures;
  lesson?: Lesson;
}

/** What the server makes of one game's text. */
interface OpenedGame {
  start: GameLine;
  nodes: TreeNode[];
  /** The engine's strength in each seat that it holds. */
  levels: Partial<Record<Colour, Skill>>;
  /** The time control, such as `byoyomi 600 30 5`. */
  clock?: string | null;
  /** Whether kalpa began the game or wrote its record. Any other is there to be studied. */
  isOwn?: boolean;
  names: Partial<Record<Colour, string>>;
  ranks?: Partial<Record<Colour, string>>;
  /** Whether the record is a problem, rather than a game. */
  isProblem?: boolean;
  facts: [label: string, text: string][];
  /** The node on the board. */
  at: number;
}

interface GameTree extends OpenedGame {
  /** How many of the nodes came from the record. */
  recorded: number;
  paused: boolean;
  /** Whether Undo has taken back the end of the main line. */
  isEndTakenBack?: boolean;
  /** Each deleted node, its place among its siblings, and how many nodes there were then. */
  cuts: { id: number; place: number; nodes: number }[];
  problem: Problem | null;
  /** Whether the record's problem has been solved. */
  isSolved?: boolean;
  /** Whether the nodes hold a review that the text does not, and whether its checking has ended. */
  hasNewReview?: boolean;
  isReviewed?: boolean;
}

interface ProblemTask {
  solver: Colour;
  stake: number[];
  /** What the solver is to get. `null` if the problem has its own solution, or nothing to solve. */
  grade: number | null;
  text: string;
  /** The headline, if there is nothing to solve. */
  settled?: string | null;
}

/** Where a problem's own solution may be. */
type ProblemSource =
  { record: { text: string; node: number } } | { lesson: { game: GameLine; lesson: Lesson } };

interface Verdict {
  /** An `unlisted` try is only known not to be in the solution. */
  kind: "right" | "solved" | "wrong" | "unlisted";
  text: string;
  replies: string[];
  /** For the position after those. */
  marks: Markup[];
}

/** The position at a node, being played as a problem. */
interface Problem {
  from: number;
  /** The nodes from this one on are tries, and go when the problem is closed. */
  firstTry: number;
  /** In a quiz, the node of its lesson. */
  lesson?: number;
  /** A stone of the group that the user has asked about. */
  chosen?: number;
  task: ProblemTask | null;
  verdicts: Record<number, Verdict | undefined>;
}

/** One game of a file, as SGF. */
interface GameText {
  title: string;
  text: string | null;
  warnings: string[];
  /** Why it cannot be read. */
  fault?: string | null;
}

/** A new game has a date and no text. One from a file gets its tree when it is first shown. */
interface FileGame extends GameText {
  date: string | null;
  tree: GameTree | null;
}

interface Session {
  /** The name of the file that was opened. */
  name: string | null;
  games: FileGame[];
  current: number;
  /** When it last changed, or 0 if it has not since it was opened or saved. */
  changed: number;
  /** A win rate of `null` is shown except during a live game. */
  shows: { winrate: boolean | null; ownership: boolean };
  /** The key of its copy in local storage. */
  copy?: string;
}

/** What a tab stored in version 1: one line of play. */
interface SessionVersion1 extends Pick<GameTree, "levels" | "paused">, Pick<Session, "shows"> {
  game: GameLine;
  at: number;
  notes: {
    names: GameTree["names"];
    facts: [property: string, text: string][];
    comments: Record<number, string>;
  };
  evaluations: Record<number, Evaluation | undefined>;
  resigned: Colour | null;
  judged: Judgement | null;
}

interface Calls {
  defaults: [null, Defaults];
  catalogue: [null, Catalogue];
  start: [
    {
      rules: string;
      changes?: Record<string, string>;
      handicap?: number;
      placed?: number;
      clock?: string | null;
    },
    Start,
  ];
  graph: [Blob, string];
  view: [{ game: GameLine; dagger: boolean; selected: number | null; clocks?: Clocks }, View];
  think: [
    {
      game: GameLine;
      purpose: "play" | "analyse" | "glance";
      level: Skill;
      clock?: { control: string; left: ClockReading };
    },
    SearchMessage,
  ];
  count: [
    { game: GameLine; judged: { dead: number[]; seki: number[] | null } | null; toggle: number | null },
    Count,
  ];
  read: [Blob, GameText[]];
  tree: [string, OpenedGame & { review: ReviewView | null; warnings: string[] }];
  write: [{ text: string | null; tree: GameTree | null; info: Record<string, string | null> }[], string];
  review: [{ game: { text: string | null; tree: GameTree }; player: Colour | null }, ReviewMessage];
  pose: [
    {
      game: GameLine;
      source: ProblemSource | null;
      stake: number[];
      region: number[];
      chosen: number | null;
    },
    ProblemTask,
  ];
  answer: [{ game: GameLine; source: ProblemSource | null; task: ProblemTask; steps: Step[] }, Verdict];
}
