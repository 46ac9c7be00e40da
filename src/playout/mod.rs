//! Playouts: quick games to the end that tell who is ahead, and the hints that the same knowledge gives a search.

mod field;
mod hints;
mod policy;
mod uniform;
mod variant;

use rand::{Rng, SeedableRng};

use crate::board::Board;
use crate::game::{Count, Ending, State};
use crate::rules::{ByColour, Capture, Colour, Family, Goal, Scoring, Tax};
use crate::topology::Point;
use field::{Field, Plain};
pub use hints::{Hint, Hints};
use policy::Policy;
pub use uniform::uniform_playout;
use variant::Variant;

/// The source of all chance in the engine.
#[derive(Clone, Debug)]
pub struct Random(rand_xoshiro::Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number from 0 up to `bound`, which is excluded unless it is 0.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        (((self.0.next_u64() >> 32) * bound as u64) >> 32) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    #[inline(always)]
    fn dice(&mut self) -> Dice {
        Dice(self.0.next_u64())
    }
}

/// Up to eight rough throws for the price of one.
struct Dice(u64);

impl Dice {
    #[inline(always)]
    fn percent(&mut self, chance: usize) -> bool {
        self.0 = self.0.rotate_right(8);
        (self.0 & 0xff) as usize * 100 < chance << 8
    }
}

/// How a game came out, or is expected to, for each player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    /// From 0 to 1. Players who tie share the win.
    pub win: ByColour<f32>,
    /// Points ahead of the best other player. Zero in games without a count.
    pub lead: ByColour<f32>,
}

impl Verdict {
    /// A two-player verdict from Black's side.
    pub fn for_black(win: f32, lead: f32) -> Self {
        Self { win: ByColour([win, 1.0 - win, 0.0]), lead: ByColour([lead, -lead, 0.0]) }
    }

    fn by_lead(black_lead: f32) -> Self {
        Self::for_black(if black_lead == 0.0 { 0.5 } else { f32::from(black_lead > 0.0) }, black_lead)
    }

    fn by_count(count: &Count, colours: &[Colour]) -> Self {
        let mut verdict = Self::default();
        colours.iter().for_each(|&colour| verdict.lead[colour] = clamped(count.lead(colour)));
        let leaders = || colours.iter().filter(move |&&colour| count.lead(colour) >= 0.0);
        leaders().for_each(|&colour| verdict.win[colour] = 1.0 / leaders().count() as f32);
        verdict
    }

    /// The result of a game that is over, with every stone taken to be alive.
    pub fn of_finished(state: &State) -> Self {
        use crate::game::{Ending, Outcome};
        let (rules, decided) = (state.rules(), matches!(state.turn().ending, Some(Ending::Decided(_))));
        if rules.is_counted() && !decided {
            return Self::by_count(&state.count(&[]), rules.colours());
        }
        let mut verdict = Self::default();
        match state.outcome_if_ended(&[]) {
            Outcome::Win(colour) => verdict.win[colour] = 1.0,
            _ => rules.colours().iter().for_each(|&colour| verdict.win[colour] = 1.0 / rules.players as f32),
        }
        if rules.goal == Goal::KillAll {
            // How much White keeps alive tells a near miss from a hopeless try.
            let white = state.area(&[]).iter().filter(|&&owner| owner == Some(Colour::White)).count();
            verdict.lead = Self::by_lead(0.5 - white as f32).lead;
        }
        verdict
    }
}

/// Any komi is accepted, but sums of scores must stay finite.
fn clamped(points: f64) -> f32 {
    points.clamp(-10_000.0, 10_000.0) as f32
}

/// Whether each stone played costs its player a point, as it does when prisoners are counted instead of stones.
fn stones_cost(state: &State) -> bool {
    let rules = state.rules();
    rules.effective_scoring() == Scoring::Territory || rules.paired || rules.capture == Capture::None
}

/// What to add to Black's area lead at the end of a playout from `state` to get the lead under its rules.
///
/// A playout fills the board, so only area can be read from it. Territory and prisoners come to the same, less
/// the stones played, and from here to the true end the side to move plays half a stone more on average.
fn adjustment(state: &State) -> f32 {
    let (rules, turn) = (state.rules(), state.turn());
    let mut black_gains =
        -clamped(state.compensation()) + turn.button_taker.map_or(0.0, |taker| taker.sign() / 2.0);
    if stones_cost(state) {
        let played = |colour| state.stones_played(colour) as f32;
        let stones_a_turn = if rules.paired { 2.0 } else { 1.0 };
        let tempo = if state.has_passed_out() { 0.0 } else { turn.to_move.sign() * stones_a_turn / 2.0 };
        black_gains -= played(Colour::Black) - played(Colour::White) + tempo;
    }
    black_gains
}

/// Runs informed playouts for one game's rules and board, and remembers the latest.
pub struct Playouts {
    policy: Policy,
    is_plain: bool,
    scratch: Board,
    first_players: Vec<Option<Colour>>,
    owners: Vec<Option<Colour>>,
}

impl Playouts {
    pub fn new(state: &State) -> Self {
        let points = state.topology().len();
        Self {
            policy: Policy::new(state),
            is_plain: Plain::suits(state.rules()),
            scratch: state.board().clone(),
            first_players: vec![None; points],
            owners: vec![None; points],
        }
    }

    /// Who first played on each point in the latest playout.
    pub fn first_players(&mut self) -> &mut [Option<Colour>] {
        &mut self.first_players
    }

    /// Whose each point was at the end of the latest playout.
    pub fn owners(&self) -> &[Option<Colour>] {
        &self.owners
    }

    /// Plays to the end from `state`, even if passes have ended it, with `pending` as the first stone of a pair.
    /// The playout may be left in `state`, so rewind that before using it again.
    pub fn run(&mut self, state: &mut State, pending: Option<Point>, random: &mut Random) -> Verdict {
        self.first_players.fill(None);
        let adjustment = adjustment(state);
        let recent = policy::recent_points(state);
        if self.is_plain {
            self.scratch.clone_from(state.board());
            let mut field = Plain::new(&mut self.scratch, state);
            self.policy.play_out(&mut field, recent, &mut self.first_players, random);
            let area_lead = field::read_owners(field.board(), &mut self.owners);
            return Verdict::by_lead(area_lead as f32 + adjustment - self.tax(state));
        }
        if state.has_passed_out() {
            state.hand_turn_to(state.to_move());
        }
        self.policy.play_out(&mut Variant::new(state, pending), recent, &mut self.first_players, random);
        let rules = state.rules();
        let area_lead = if rules.family() == Family::Go && rules.capture == Capture::Normal {
            field::read_owners(state.board(), &mut self.owners)
        } else {
            self.owners = state.area(&[]);
            self.owners.iter().flatten().map(|owner| owner.sign() as i32).sum()
        };
        if matches!(state.turn().ending, Some(Ending::Decided(_))) || !rules.is_counted() {
            let unfinished = !state.is_over() && rules.goal != Goal::KillAll;
            if unfinished { Verdict::by_lead(0.0) } else { Verdict::of_finished(state) }
        } else if stones_cost(state) {
            Verdict::by_lead(area_lead as f32 + adjustment)
        } else {
            Verdict::by_count(&state.count_area(&self.owners), rules.colours())
        }
    }

    /// What Black loses by `tax=all`: two points for each living group more than White has.
    fn tax(&self, state: &State) -> f32 {
        if state.rules().tax != Tax::All {
            return 0.0;
        }
        let (topology, mut seen, mut tax) = (state.topology(), vec![false; self.owners.len()], 0.0);
        for point in topology.points() {
            if let (owner @ Some(colour), false) = (self.owners[usize::from(point)], seen[usize::from(point)])
            {
                topology.flood(point, &mut seen, |near| self.owners[usize::from(near)] == owner);
                tax += 2.0 * colour.sign();
            }
        }
        tax
    }
}
