//! Counting the board as it stands.

use super::territory::{self, DameRule};
use super::variants::sunjang::inside_walls;
use super::{Action, Outcome, State};
use crate::go::rules::{ByColour, Colour, HandicapBonus, Tie};
use crate::go::topology::{Point, Topology};

/// Each player's points, komi and bonuses included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    pub points: ByColour<f64>,
    players: &'static [Colour],
}

impl Count {
    /// How far `colour` is ahead of the best other player.
    pub fn lead(&self, colour: Colour) -> f64 {
        let others = self.players.iter().filter(|&&other| other != colour);
        self.points[colour] - others.map(|&other| self.points[other]).fold(f64::MIN, f64::max)
    }

    /// A shared lead is a draw.
    pub fn outcome(&self) -> Outcome {
        self.players
            .iter()
            .find(|&&colour| self.lead(colour) > 0.0)
            .map_or(Outcome::Draw, |&colour| Outcome::Win(colour))
    }

    /// `B+2.5`, or `0` for a draw.
    pub fn result(&self) -> String {
        match self.outcome() {
            // Rounding hides the binary fractions of a komi such as 6.4.
            Outcome::Win(colour) => match self.lead(colour) {
                lead @ 1e-6..1e9 => format!("{}+{}", colour.initial(), (lead * 1e6).round() / 1e6),
                lead => format!("{}+{lead}", colour.initial()),
            },
            _ => "0".to_owned(),
        }
    }
}

/// `black 84 white 85`.
impl std::fmt::Display for Count {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts: Vec<String> =
            self.players.iter().map(|&colour| format!("{colour} {}", self.points[colour])).collect();
        out.write_str(&parts.join(" "))
    }
}

/// What one player's points are made of. The parts that the rules do not count are 0.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct CountParts {
    pub stones: f64,
    pub territory: f64,
    /// With the dead stones, and any pass stones.
    pub prisoners: f64,
    /// With the compensation for a handicap.
    pub komi: f64,
    /// A button, a variant's bonus, or the tax on groups.
    pub other: f64,
    pub total: f64,
}

/// Gives every empty region of `stones` to the one colour that it touches.
fn fill_regions(topology: &Topology, stones: &mut [Option<Colour>]) {
    let mut seen = vec![false; stones.len()];
    let mut region = Vec::new();
    for start in topology.points() {
        if stones[usize::from(start)].is_some() || std::mem::replace(&mut seen[usize::from(start)], true) {
            continue;
        }
        region.clear();
        region.push(start);
        let (mut done, mut border) = (0, 0u8);
        while let Some(&point) = region.get(done) {
            done += 1;
            for &near in topology.neighbours(point) {
                match stones[usize::from(near)] {
                    Some(colour) => border |= 1 << colour as u8,
                    None if !std::mem::replace(&mut seen[usize::from(near)], true) => region.push(near),
                    None => {}
                }
            }
        }
        let owner = Colour::ALL.into_iter().find(|&colour| border == 1 << colour as u8);
        region.iter().for_each(|&point| stones[usize::from(point)] = owner);
    }
}

fn tally(owners: impl Iterator<Item = Option<Colour>>) -> ByColour<f64> {
    let mut counts = ByColour([0u32; 3]);
    owners.flatten().for_each(|colour| counts[colour] += 1);
    ByColour(counts.0.map(f64::from))
}

impl State {
    /// What White gets beside the board: komi and handicap compensation. Medusa's komi is in its marker instead.
    ///
    /// Only a whole komi allows a tie, and a rule that breaks ties moves it half a point the winner's way. So the
    /// count, the search and the network agree on the winner without knowing of that rule.
    pub fn compensation(&self) -> f64 {
        let komi = if self.traits.jumps { 0.0 } else { self.rules.komi };
        let for_tie = match self.rules.tie {
            Tie::Black if komi.fract() == 0.0 => -0.5,
            Tie::White if komi.fract() == 0.0 => 0.5,
            Tie::Black | Tie::White | Tie::Draw => 0.0,
        };
        f64::from(self.handicap_bonus()) + komi + for_tie
    }

    /// What White gets for the handicap.
    pub fn handicap_bonus(&self) -> u32 {
        match self.rules.handicap_bonus {
            HandicapBonus::Zero => 0,
            HandicapBonus::AllButOne => self.handicap.saturating_sub(1),
            HandicapBonus::All => self.handicap,
        }
    }

    /// The stones that `colour` has put on the board, whether or not they are still there.
    pub fn stones_played(&self, colour: Colour) -> f64 {
        self.board.stones_of(colour).count() as f64 + f64::from(self.turn().prisoners[colour.opponent()])
    }

    /// What each point holds once the dead are lifted. A marked stone stands for the colour that it counts for.
    fn living_stones(&self, dead: &[Point]) -> Vec<Option<Colour>> {
        let mut stones: Vec<_> =
            self.topology().points().map(|point| self.board.stone(point).or(self.holder(point))).collect();
        if self.traits.needs_anchors {
            self.unanchored().into_iter().for_each(|point| stones[usize::from(point)] = None);
        } else {
            dead.iter().for_each(|&point| stones[usize::from(point)] = self.holder(point));
        }
        stones
    }

    /// Whose area each point is once `dead` is lifted. In Dots, who has enclosed it.
    pub fn area(&self, dead: &[Point]) -> Vec<Option<Colour>> {
        if self.traits.encloses {
            return self.holders.clone();
        }
        let mut owners = self.living_stones(dead);
        if self.traits.counts_regions {
            fill_regions(self.topology(), &mut owners);
        }
        owners
    }

    /// The exact count with `dead` lifted. Anchor and Dots decide for themselves what is dead.
    pub fn count(&self, dead: &[Point]) -> Count {
        let owners = self.area(dead);
        let mut points = if self.traits.scores_inside_walls {
            tally(self.walled_in(dead).into_iter())
        } else if self.detects_seki() {
            ByColour(territory::points(self, dead, DameRule::Filled).0.map(f64::from))
        } else {
            self.points(&owners, dead)
        };
        if self.rules.scoring.is_territory() && self.rules.pass_stones {
            let surplus = self.surplus_with_pass_stones(dead);
            self.rules.colours().iter().for_each(|&colour| points[colour] += surplus);
        }
        self.with_bonuses(points, &owners)
    }

    /// The parts of `colour`'s points in [`State::count`].
    pub fn count_parts(&self, dead: &[Point], colour: Colour) -> CountParts {
        let (total, owners) = (self.count(dead).points[colour], self.area(dead));
        let territory = self.territory(dead).iter().filter(|&&(_, owner)| owner == colour).count() as f64;
        let komi = if colour == Colour::White { self.compensation() } else { 0.0 };
        let taxed = if self.rules.tax.on_groups() { territory::group_tax(self, dead)[colour] } else { 0 };
        let other = self.with_bonuses(ByColour::default(), &owners).points[colour] - komi - f64::from(taxed);
        // Whichever of stones and prisoners the rules count is the rest, so the parts cannot fail to add up.
        let rest = (total - territory - komi - other).round() + 0.0;
        let by_prisoners =
            self.traits.counts_prisoners || self.traits.encloses || self.rules.scoring.is_territory();
        let (stones, prisoners) = if by_prisoners { (0.0, rest) } else { (rest, 0.0) };
        CountParts { stones, territory, prisoners, komi, other, total }
    }

    /// Whether the count has to tell territory from seki.
    pub(super) fn detects_seki(&self) -> bool {
        self.traits.scores_territory || self.rules.tax.on_seki()
    }

    /// How far each player's territory, prisoners and pass stones exceed that player's area.
    ///
    /// Each turn spends a stone, which ends on the board or as the opponent's prisoner. White's last pass evens the
    /// turns, as it is taken to do after a setup or a move out of turn. So both players gain the number of turns, and
    /// lose the number of living stones. Handicap stones after the first are no turns: they offset White's bonus.
    fn surplus_with_pass_stones(&self, dead: &[Point]) -> f64 {
        let turns = |colour: Colour| {
            let entries = self.history.entries().iter();
            let passes = entries.filter(|entry| entry.mover == colour && entry.action == Some(Action::Pass));
            self.stones_played(colour) + passes.count() as f64
        };
        let offset = f64::from(self.handicap_bonus().min(self.handicap.saturating_sub(1)));
        let living = self.living_stones(dead).into_iter().flatten().count();
        turns(Colour::White).max(turns(Colour::Black) - offset) - living as f64
    }

    /// The count for a board whose `owners` are known, with no tax and with stones counted even where the
    /// rules score territory. This is the quick count for playouts.
    pub fn count_area(&self, owners: &[Option<Colour>]) -> Count {
        self.with_bonuses(self.points(owners, &[]), owners)
    }

    fn points(&self, owners: &[Option<Colour>], dead: &[Point]) -> ByColour<f64> {
        let contents =
            self.topology().points().map(|point| (self.board.stone(point), owners[usize::from(point)]));
        if self.traits.encloses {
            return tally(
                contents.map(|(dot, holder)| holder.filter(|holder| dot == Some(holder.opponent()))),
            );
        }
        if self.traits.scores_inside_walls {
            return tally(inside_walls(self.topology(), owners).into_iter());
        }
        let mut points = tally(owners.iter().copied());
        if self.traits.counts_prisoners && !self.traits.scores_territory {
            // Surrounded points and prisoners: living stones score nothing, and dead ones score for the opponent.
            let living = tally(self.living_stones(dead).into_iter());
            let all = tally(self.board.cells().iter().map(|cell| cell.stone()));
            for &colour in self.rules.colours() {
                let lifted = all[colour.opponent()] - living[colour.opponent()];
                points[colour] += f64::from(self.turn().prisoners[colour]) + lifted - living[colour];
            }
        }
        points
    }

    pub(super) fn with_bonuses(&self, mut points: ByColour<f64>, owners: &[Option<Colour>]) -> Count {
        let turn = self.turn();
        points[Colour::White] += self.compensation();
        points[if turn.marker > 0 { Colour::White } else { Colour::Black }] += f64::from(turn.marker.abs());
        if let Some(taker) = turn.button_taker {
            points[taker] += 0.5;
        }
        if self.rules.bonus.applies() {
            let owns = |point, colour| f64::from(owners.get(usize::from(point)) == Some(&Some(colour)));
            for &colour in self.rules.colours() {
                points[colour] += self.tibetan_bonus(colour, owns);
            }
        }
        Count { points, players: self.rules.colours() }
    }
}
