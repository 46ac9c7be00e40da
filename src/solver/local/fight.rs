//! The rules of a fight in a region: the moves, kos and repetition, and how it ends.

use super::bitboard::{CAPACITY, Set, bit, has_two, lowest, two_of, vertices};
use super::static_life::{SafeStones, dead_zone};
use super::{Aim, Grade, Question, Region, Side};
use crate::go::board::Board;
use crate::go::rules::Rules;
use crate::go::topology::Point;

/// The ko threats that the ko master has. A ko that needs more is as good as lost.
const THREATS: u8 = 3;
/// With so many liberties a chain has met [`Aim::FiveLiberties`].
const SAFE_LIBERTIES: u32 = 5;
/// With so many a connection holds, and a cut does.
const FIRM_LIBERTIES: [usize; 2] = [3, 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KoRules {
    /// In a game, a ban lasts one move, or a player may retake at once by spending a ko threat. The first to do so is the
    /// ko *master*: the other then has no threat, and the master's success counts only as a ko. In hypothetical play, bans
    /// last until a ko-pass lifts them all.
    has_threats: bool,
    /// Whether a cycle with no pass must be broken by a threat, which makes it a ko.
    bans_cycles: bool,
    forgets_passes: bool,
}

impl KoRules {
    /// As in the Japanese 2003 Rules.
    pub const HYPOTHETICAL: Self = Self { has_threats: false, bans_cycles: false, forgets_passes: false };

    /// After a game under these rules has ended.
    pub fn hypothetical(rules: &Rules) -> Self {
        Self { forgets_passes: rules.ko.forgets_passes(), ..Self::HYPOTHETICAL }
    }

    /// Whether a ko that is taken straight after a pass may be taken back.
    pub fn forgets_passes(self) -> bool {
        self.forgets_passes
    }

    /// The same, but with ko threats.
    pub fn with_threats(self) -> Self {
        Self { has_threats: true, ..self }
    }

    /// During a game under these rules.
    pub fn in_play(rules: &Rules) -> Self {
        Self { has_threats: true, bans_cycles: rules.ko.is_superko(), ..Self::hypothetical(rules) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Play(u8),
    /// Also any play outside the region.
    Pass,
    KoPass,
}

impl Move {
    pub(super) const COUNT: usize = CAPACITY + 2;

    pub fn on(vertex: usize) -> Self {
        Self::Play(vertex as u8)
    }

    pub(super) fn index(self) -> usize {
        match self {
            Self::Play(vertex) => vertex.into(),
            Self::Pass => CAPACITY,
            Self::KoPass => CAPACITY + 1,
        }
    }

    /// The stone that it adds, if any.
    pub fn stone(self) -> Set {
        if let Self::Play(vertex) = self { bit(vertex.into()) } else { 0 }
    }
}

/// Everything that the rest of a fight depends on, apart from repetition.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    /// Indexed by [`Side`].
    pub stones: [Set; 2],
    /// Where a ko may not simply be retaken.
    pub banned: Set,
    /// The owner's stones on the aim's points that have stood since the start, or have joined those.
    pub original: Set,
    pub mover: Side,
    /// The passes in a row.
    pub passes: u8,
    pub master: Option<Side>,
    /// How many threats the master has used.
    pub threats: u8,
}

impl Position {
    pub fn of(&self, side: Side) -> Set {
        self.stones[side as usize]
    }

    pub fn key(&self) -> u64 {
        let small =
            [self.mover as u8, self.passes, self.master.map_or(0, |side| 1 + side as u8), self.threats];
        [self.stones[0], self.stones[1], self.banned, self.original]
            .into_iter()
            .flat_map(|set| [set as u64, (set >> 64) as u64])
            .fold(
                0x243f_6a88_85a3_08d3
                    ^ u64::from(u32::from_le_bytes(small)).wrapping_mul(0xbf58_476d_1ce4_e5b9),
                |key, word| {
                    let product = u128::from(key ^ word) * 0x9e37_79b9_7f4a_7c15;
                    (product as u64 ^ (product >> 64) as u64).rotate_left(23) ^ key
                },
            )
    }

    /// The grade of an `ending`, which is only a ko if the winner has needed ko threats.
    pub fn graded(&self, ending: Grade) -> Grade {
        match (self.master, ending) {
            (None, _) => ending,
            (Some(Side::Owner), _) => ending.min(Grade::BadKo),
            (Some(Side::Attacker), Grade::Seki | Grade::Alive) => Grade::Alive,
            (Some(Side::Attacker), _) => Grade::GoodKo,
        }
    }

    /// The best grade that `side` can still get.
    pub fn at_best(&self, side: Side) -> Grade {
        self.graded(if side == Side::Owner { Grade::Alive } else { Grade::Dead })
    }

    /// The worst and the best grade that the owner can still get.
    pub fn bounds(&self) -> [Grade; 2] {
        Side::BOTH.map(|side| self.at_best(side.other()))
    }

    /// The grade if the side that an estimated `value` favours wins.
    pub fn likelier_win(&self, value: f32) -> Grade {
        self.at_best(if value > 0.5 { Side::Owner } else { Side::Attacker })
    }

    /// The same stones with `mover` to play, after an exchange elsewhere.
    pub fn handed_to(&self, mover: Side) -> Self {
        Self { mover, banned: 0, passes: 0, ..*self }
    }
}

pub struct Fight {
    pub region: Region,
    pub question: Question,
    pub start: Position,
    kos: KoRules,
    /// The plays that the game forbids at the start, even after a ko threat.
    forbidden: Set,
}

impl Fight {
    pub fn new(region: Region, question: &Question, kos: KoRules) -> Self {
        let start = Position {
            stones: region.stones,
            original: region.stones[Side::Owner as usize] & region.aim_points,
            mover: question.first,
            // An attacker who starts hypothetical play does so after a pass.
            passes: u8::from(
                kos.forgets_passes
                    && !kos.has_threats
                    && question.first == Side::Attacker
                    && region.target != 0,
            ),
            ..Position::default()
        };
        Self { region, question: question.clone(), start, kos, forbidden: 0 }
    }

    /// Carries over the game's refusal of a first play. If that `repeats` a position by retaking a ko, a threat lifts it.
    pub(super) fn refuse(&mut self, point: Point, repeats: bool) {
        let Some(vertex) = self.region.vertex(point) else { return };
        match self.region.place(self.start.stones, self.start.mover, vertex) {
            Some(placed) if placed.is_ko && repeats => self.start.banned |= bit(vertex),
            _ => self.forbidden |= bit(vertex),
        }
    }

    /// The position after moves in turn from the start. No point is a play elsewhere, and so no offer to end the fight.
    pub fn after_line(&self, line: &[Option<Point>]) -> Option<Position> {
        line.iter().try_fold(self.start, |position, &point| {
            Some(Position { passes: 0, ..self.after_point(&position, point)? })
        })
    }

    /// [`Fight::after`] a play on a point of the board. Outside the region, or with no point, that is a pass.
    pub fn after_point(&self, position: &Position, point: Option<Point>) -> Option<Position> {
        let choice = point.and_then(|point| self.region.vertex(point)).map_or(Move::Pass, Move::on);
        self.after(position, Some(choice).filter(|choice| choice.stone() & !self.empty(position) == 0)?)
    }

    pub fn point(&self, choice: Move) -> Option<Point> {
        self.region.points.get(choice.index()).copied()
    }

    /// The whole board at a position of the fight, given the one at its start.
    pub fn board_at(&self, start: &Board, position: &Position) -> Board {
        let colour = |vertex: u8| {
            Side::BOTH
                .into_iter()
                .find(|&side| position.of(side) & bit(vertex.into()) != 0)
                .map(|side| self.question.colour_of(side))
        };
        let mut board = start.clone();
        board.edit(
            &self.region.members.iter().map(|&(point, vertex)| (point, colour(vertex))).collect::<Vec<_>>(),
        );
        board
    }

    pub fn empty(&self, position: &Position) -> Set {
        self.region.empty(position.stones)
    }

    /// Whether a stone that recaptures on the target's points joins the target.
    fn is_renewed(&self) -> bool {
        matches!(self.question.aim, Aim::Live | Aim::FiveLiberties)
    }

    /// Whether any new stone on the aim's points will do.
    fn is_replaced(&self) -> bool {
        matches!(self.question.aim, Aim::Replace(_) | Aim::TwoEyes)
    }

    /// The passes that could be made: a ko-pass is for whoever a ban denies a capture.
    pub(super) fn passes(&self, position: &Position) -> impl Iterator<Item = Move> + use<> {
        [Move::Pass]
            .into_iter()
            .chain(self.banned_ko(position).filter(|_| !self.kos.has_threats).map(|_| Move::KoPass))
    }

    /// Whether the mover's pass would offer to end the fight, and not just wait for a ban to lift.
    pub(super) fn may_end(&self, position: &Position) -> bool {
        !self.kos.has_threats || position.banned == 0
    }

    pub(super) fn banned_ko(&self, position: &Position) -> Option<usize> {
        let is_ko = |&vertex: &usize| {
            self.region.place(position.stones, position.mover, vertex).is_some_and(|placed| placed.is_ko)
        };
        vertices(position.banned).find(is_ko)
    }

    /// Whether a pass changes what may follow, short of ending the fight.
    pub(super) fn heeds_passes(&self) -> bool {
        self.kos.forgets_passes
    }

    /// The legal moves, with the positions that they lead to.
    pub fn moves(&self, position: &Position) -> impl Iterator<Item = (Move, Position)> {
        let moves = vertices(self.empty(position)).map(Move::on).chain(self.passes(position));
        moves.filter_map(|choice| Some((choice, self.after(position, choice)?)))
    }

    /// `None` if the move is illegal. A play must be on an empty vertex.
    pub fn after(&self, position: &Position, choice: Move) -> Option<Position> {
        let (mover, mut after) = (position.mover, position.handed_to(position.mover.other()));
        let Move::Play(vertex) = choice else {
            if choice == Move::Pass && self.may_end(position) {
                (after.banned, after.passes) = (position.banned, (position.passes + 1).min(2));
            }
            return Some(after);
        };
        let (placed, stone) = (self.region.place(position.stones, mover, vertex.into())?, choice.stone());
        if self.forbidden & stone != 0 && *position == self.start {
            return None;
        }
        if placed.is_ko && position.banned & stone != 0 {
            if !self.kos.has_threats || position.master == Some(mover.other()) || position.threats == THREATS
            {
                return None;
            }
            (after.master, after.threats) = (Some(mover), position.threats + 1);
        }
        let is_banned = placed.is_ko && !(self.kos.forgets_passes && position.passes > 0);
        after.stones = placed.stones;
        after.banned = if self.kos.has_threats { 0 } else { position.banned & !stone }
            | if is_banned { placed.captured } else { 0 };
        after.original &= !placed.captured;
        if mover == Side::Owner && placed.captured != 0 && self.is_renewed() {
            after.original |= stone & self.region.target;
        }
        Some(after)
    }

    /// The owner's new stones on the aim's points.
    fn new_stones(&self, position: &Position) -> Set {
        if self.is_replaced() {
            position.of(Side::Owner) & self.region.aim_points & !position.original
        } else {
            0
        }
    }

    /// The stones of which the owner has to keep one.
    pub fn wanted(&self, position: &Position) -> Set {
        position.original & self.region.target | self.new_stones(position)
    }

    /// The grade if nothing more happens, and the owner keeps `kept` for ever.
    fn grade_keeping(&self, position: &Position, kept: Set) -> Grade {
        position.graded(match self.question.aim {
            _ if kept == 0 => Grade::Dead,
            Aim::TwoEyes => Grade::Dead,
            Aim::Live => Grade::Seki,
            Aim::Connect(_)
                if self.region.flood(kept, position.of(Side::Owner)).0
                    & position.original
                    & self.region.extra
                    == 0 =>
            {
                Grade::Dead
            }
            Aim::FiveLiberties | Aim::Connect(_) | Aim::Survive | Aim::Replace(_) => Grade::Alive,
        })
    }

    pub fn grade_if_passed(&self, position: &Position) -> Grade {
        self.grade_keeping(position, self.wanted(position))
    }

    /// The relevance zone of the result that `side` gets if both pass.
    pub(super) fn pass_zone(&self, position: &Position, side: Side) -> Set {
        match (side, self.wanted(position)) {
            (Side::Owner, wanted) => lowest(wanted),
            (Side::Attacker, 0) if self.question.aim != Aim::TwoEyes => self.region.aim_points,
            (Side::Attacker, _) => self.region.all,
        }
    }

    /// The grade of a `cycle` of positions, each with the move that was made there, that could go on for ever.
    pub(super) fn grade_of_cycle<'a>(
        &self,
        cycle: impl Iterator<Item = (&'a Position, Move)> + Clone,
    ) -> Grade {
        let Some((first, _)) = cycle.clone().next() else { return Grade::Dead };
        if self.kos.bans_cycles && cycle.clone().all(|(_, choice)| choice.stone() != 0) {
            // Whoever closes the cycle is the first to need a threat.
            return first.graded(if first.mover == Side::Attacker { Grade::BadKo } else { Grade::GoodKo });
        }
        let kept = cycle.fold(Set::MAX, |kept, (position, _)| match self.is_renewed() {
            true => kept,
            false => kept & self.wanted(position),
        });
        self.grade_keeping(first, kept)
    }

    /// The relevance zone of an outright win for `side` that needs no search, even with the other side to move.
    pub(super) fn static_win(&self, position: &Position, side: Side) -> Option<Set> {
        let (region, wanted, aim) = (&self.region, self.wanted(position), &self.question.aim);
        let fallen = region.merged & region.stones[side.other() as usize] & !position.of(side.other());
        if fallen != 0 {
            return Some(fallen | region.around(fallen));
        }
        if let Aim::Connect(_) = aim {
            return self.connection_zone(position, side);
        }
        if side == Side::Attacker {
            return match aim {
                Aim::Replace(_) | Aim::TwoEyes => dead_zone(region, position, region.aim_points, Some(0)),
                Aim::Survive if wanted == 0 => Some(region.target),
                _ if wanted == 0 => self.capture_zone(position),
                Aim::FiveLiberties | Aim::Connect(_) => None,
                // A false eye may last while a ko is banned, or if a ko can be taken back after a pass.
                Aim::Live if position.banned != 0 || self.kos.forgets_passes => {
                    dead_zone(region, position, region.target, Some(0))
                }
                Aim::Live => dead_zone(region, position, region.target, None),
                Aim::Survive => dead_zone(region, position, region.aim_points, Some(wanted)),
            };
        }
        if wanted == 0 && *aim != Aim::TwoEyes {
            return None;
        }
        if *aim == Aim::FiveLiberties {
            let mut chains = region
                .components(wanted, position.of(side))
                .map(|(chain, around)| (chain, around & self.empty(position)));
            if let Some((chain, liberties)) =
                chains.find(|(_, liberties)| liberties.count_ones() >= SAFE_LIBERTIES)
            {
                return Some(chain | liberties);
            }
        }
        let safe = SafeStones::find(region, position, side, wanted);
        if safe.stones & wanted != 0 {
            return Some(safe.zone(lowest(safe.stones & wanted)));
        }
        let eyes = if *aim == Aim::TwoEyes {
            region.aim_points & self.empty(position) & !region.exits(side.other())
        } else {
            0
        };
        let eye = vertices(eyes & safe.reach).find(|&eye| region.next(eye) & !safe.stones == 0)?;
        Some(bit(eye) | safe.zone(region.next(eye)))
    }

    /// [`Fight::static_win`] for a connection. The owner needs chains that are out of danger, and joined or
    /// with two ways to join; the attacker such chains
    /// across every path.
    fn connection_zone(&self, position: &Position, side: Side) -> Option<Set> {
        let (region, empty, own) = (&self.region, self.empty(position), position.of(side));
        let safe = SafeStones::find(region, position, side, 0);
        let (mut firm, mut liberties) = (safe.stones, 0);
        for (chain, around) in region.components(own & !safe.stones, own) {
            let enough =
                vertices(around & empty).take(FIRM_LIBERTIES[side as usize]).fold(0, |set, at| set | bit(at));
            if enough.count_ones() as usize == FIRM_LIBERTIES[side as usize] {
                (firm, liberties) = (firm | chain, liberties | enough);
            }
        }
        let (area, around) =
            region.flood(self.wanted(position), if side == Side::Owner { firm } else { region.all & !firm });
        let other = position.original & region.extra;
        let (stones, links) = match side {
            Side::Attacker if area & other == 0 => (region.flood(around, firm).0, 0),
            Side::Owner if area & other != 0 => (area, 0),
            Side::Owner => {
                let (chain, beside) = region.flood(other, firm);
                (area | chain, Some(two_of(around & beside & empty)).filter(|&links| has_two(links))?)
            }
            Side::Attacker => return None,
        };
        Some(
            area | region.aim_points | stones | links | safe.zone(stones) | liberties & region.around(stones),
        )
    }

    /// The relevance zone of the target's capture. `None` if the owner can take back at once, as in a snapback.
    fn capture_zone(&self, position: &Position) -> Option<Set> {
        let (region, empty) = (&self.region, self.empty(position));
        let takes_back = |vertex| {
            region.place(position.stones, Side::Owner, vertex).is_some_and(|placed| placed.captured != 0)
        };
        if position.mover == Side::Owner && vertices(region.target & empty).any(takes_back) {
            return None;
        }
        // No chain beside the target may be short of its second liberty.
        let near = region.components(region.around(region.target), position.of(Side::Attacker));
        Some(near.fold(region.target, |zone, (chain, around)| {
            let liberties = if chain & region.exits(Side::Attacker) == 0 { around & empty } else { 0 };
            let outside =
                if (liberties & region.target).count_ones() < 2 { liberties & !region.target } else { 0 };
            zone | chain | two_of(outside)
        }))
    }

    /// The grade, if the fight is over.
    pub fn ending(&self, position: &Position) -> Option<Grade> {
        let winner = Side::BOTH.into_iter().find(|&side| self.static_win(position, side).is_some());
        winner
            .map(|side| position.at_best(side))
            .or_else(|| (position.passes >= 2).then(|| self.grade_if_passed(position)))
    }
}
