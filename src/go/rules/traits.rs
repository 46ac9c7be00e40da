//! What follows from the rules, as answers to the questions that other code has.
//!
//! Code above `game` asks these and never names a rule's case. So a new case fails to compile here, where each of its
//! differences from Go is decided once.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits {
    /// Whether a play lifts just the chains that it would in Go, unless they hold a ring.
    pub captures_as_go: bool,
    /// Whether a play can take the other players' stones.
    pub takes_stones: bool,
    /// Whether a chain is in danger when its liberties run short.
    pub ataris_matter: bool,
    /// Whether a stone needs a liberty where it lands.
    pub needs_liberty: bool,
    /// The liberties that a chain must keep.
    pub least_liberties: u8,
    /// Whether a chain needs two eyes and no more, unless it holds a ring.
    pub two_eyes_live: bool,
    /// Whether a play can cost its player stones.
    pub loses_own_stones: bool,
    /// Whether a point can change again once a stone has landed on it, without which no position repeats.
    pub reuses_points: bool,
    /// Whether stones that are taken stay where they are, marked.
    pub marks_stones: bool,
    /// Whether stones are taken by closing a loop round them. Nothing else is counted.
    pub encloses: bool,
    /// Whether stones jump. A turn then lasts until its player passes, and a marker keeps the komi.
    pub jumps: bool,
    /// Whether chains live by the sides that they touch. Mirror play is then limited.
    pub needs_anchors: bool,

    /// Whether the game is decided by counting points.
    pub is_counted: bool,
    /// Whether one can be further or less far ahead, even if that is not counted.
    pub has_lead: bool,
    /// Whether a chain wins by joining sides of the board.
    pub wins_by_connection: bool,
    /// Whether taking so many stones wins.
    pub wins_by_capture: bool,
    /// Whether an empty region goes to the colour round it.
    pub counts_regions: bool,
    /// Whether prisoners are counted and living stones are not, so that each stone played costs a point.
    pub counts_prisoners: bool,
    /// Whether that is Go's territory scoring, with its sekis and dame.
    pub scores_territory: bool,
    /// Whether a player's area counts without the walls round it.
    pub scores_inside_walls: bool,
    /// Whether the players agree on dead stones once they have passed, and lift them before the count.
    pub lifts_dead_stones: bool,
}

const GO: Traits = Traits {
    captures_as_go: true,
    takes_stones: true,
    ataris_matter: true,
    needs_liberty: true,
    least_liberties: 1,
    two_eyes_live: true,
    loses_own_stones: false,
    reuses_points: true,
    marks_stones: false,
    encloses: false,
    jumps: false,
    needs_anchors: false,
    is_counted: true,
    has_lead: true,
    wins_by_connection: false,
    wins_by_capture: false,
    counts_regions: true,
    counts_prisoners: false,
    scores_territory: false,
    scores_inside_walls: false,
    lifts_dead_stones: true,
};

impl Traits {
    /// Whether the count is the only way to win, so that the lead says how the game stands.
    pub fn is_won_on_points(self) -> bool {
        self.is_counted && !self.wins_by_capture
    }

    /// Whether taking dead stones off by play would cost points, so that a game played until they are gone must be
    /// counted by area, with its komi adjusted.
    pub fn is_played_out_by_area(self) -> bool {
        self.counts_prisoners && self.takes_stones && self.lifts_dead_stones
    }

    fn under_capture(self, capture: Capture) -> Self {
        let other = Self { captures_as_go: false, two_eyes_live: false, ..self };
        let peaceful = Self { takes_stones: false, ataris_matter: false, ..other };
        match capture {
            Capture::Normal => self,
            Capture::Simultaneous => Self { captures_as_go: false, loses_own_stones: true, ..self },
            Capture::OneEyed => other,
            Capture::Atari => Self { least_liberties: 2, ..other },
            Capture::Alak => Self {
                ataris_matter: false,
                needs_liberty: false,
                counts_regions: false,
                lifts_dead_stones: false,
                ..other
            },
            Capture::None => Self { needs_liberty: false, counts_prisoners: true, ..peaceful },
            Capture::Forbidden => peaceful,
        }
    }

    fn in_family(self, family: Family) -> Self {
        let other = Self { captures_as_go: false, two_eyes_live: false, loses_own_stones: true, ..self };
        let fixed = Self { reuses_points: false, ..other };
        match family {
            Family::Go => self,
            Family::Medusa => Self { jumps: true, ..other },
            Family::Paper => Self { marks_stones: true, ..fixed },
            Family::Anchor => Self { needs_anchors: true, lifts_dead_stones: false, ..fixed },
            Family::Dots => Self {
                encloses: true,
                needs_liberty: false,
                counts_regions: false,
                lifts_dead_stones: false,
                ..fixed
            },
        }
    }

    fn with_goal(self, goal: Goal, may_pass: bool) -> Self {
        let uncounted = Self { is_counted: false, has_lead: false, ..self };
        match goal {
            Goal::Count => self,
            Goal::OppositeSides | Goal::ThreeSides => Self { wins_by_connection: true, ..uncounted },
            // Players who pass before either has won are left with a count.
            Goal::Captures => Self { wins_by_capture: true, ..if may_pass { self } else { uncounted } },
            Goal::LastPlay => uncounted,
            Goal::KillAll => Self { has_lead: true, ..uncounted },
        }
    }
}

impl Rules {
    /// A `State` keeps these, for code that asks often.
    pub fn traits(&self) -> Traits {
        let traits = GO.under_capture(self.capture).in_family(self.family()).with_goal(self.goal, self.pass);
        // Pass stones make territory equal to area.
        let scores_territory = self.scoring.is_territory() && !self.pass_stones;
        Traits {
            scores_territory,
            scores_inside_walls: self.scoring.is_inside_walls(),
            counts_prisoners: traits.counts_prisoners || scores_territory || self.paired,
            loses_own_stones: traits.loses_own_stones || self.suicide || self.ko.removes_repeats(),
            lifts_dead_stones: traits.lifts_dead_stones && self.pass && self.dead_stones.are_agreed(),
            ..traits
        }
    }

    /// Whether life and death mean what they do in Go.
    pub fn has_ordinary_life(&self) -> bool {
        self.traits().two_eyes_live && !self.rosettes
    }

    /// Whether a fight goes on as in Go, once any head start and daggers are spent: in turn, a stone at a time, with Go's
    /// captures, a ko rule and the right to pass.
    pub fn has_ordinary_fights(&self) -> bool {
        let traits = self.traits();
        let has_ko_rule = self.ko.bans_retaking() || self.recapture.bans_retaking();
        self.has_ordinary_life()
            && traits.captures_as_go
            && !(traits.wins_by_capture || traits.wins_by_connection || self.ko.removes_repeats())
            && (self.players == 2 && self.pass && self.series.is_single_after_first())
            && self.passes_to_end() >= 2
            && self.reach.squared().is_none()
            && self.recapture.is_like_ko()
            && has_ko_rule
    }

    /// Whether a turn is one stone or a pass, and the game is won by a count of Go's kind.
    pub fn has_ordinary_turns(&self) -> bool {
        self.has_fair_komi() && self.pass && !self.paired && !self.has_long_turns()
    }

    /// Whether komi can even out the game.
    pub fn has_fair_komi(&self) -> bool {
        self.players == 2 && self.traits().is_won_on_points()
    }

    /// Whether a point of komi is a point of White's lead, and changes nothing else.
    pub fn has_plain_komi(&self) -> bool {
        self.has_fair_komi() && !self.traits().jumps
    }

    /// Whether the rules differ from Go's only in ways that a playout may ignore.
    pub fn allows_plain_playouts(&self) -> bool {
        let Self { ko, recapture, reach, bonus, rosettes, daggers, .. } = self;
        self.has_ordinary_turns()
            && self.traits().captures_as_go
            && !self.traits().scores_inside_walls
            && !(*rosettes || *daggers > 0 || ko.removes_repeats() || bonus.applies())
            && reach.squared().is_none()
            && recapture.is_like_ko()
    }
}

impl Capture {
    /// Whether a play that captures can lose its own chain as well.
    pub(super) fn takes_both_colours(self) -> bool {
        match self {
            Self::Simultaneous => true,
            Self::Normal | Self::Alak | Self::OneEyed | Self::Atari | Self::None | Self::Forbidden => false,
        }
    }
}

impl Ko {
    fn bans_retaking(self) -> bool {
        match self {
            Self::Simple
            | Self::SimpleStrict
            | Self::Positional
            | Self::Situational
            | Self::NaturalSituational => true,
            Self::Geneva | Self::None => false,
        }
    }

    /// Whether it looks further back than the latest play.
    pub fn is_superko(self) -> bool {
        match self {
            Self::Positional | Self::Situational | Self::NaturalSituational => true,
            Self::Simple | Self::SimpleStrict | Self::Geneva | Self::None => false,
        }
    }

    /// Whether it forbids every earlier position, whoever made it and how.
    pub fn bans_every_repeat(self) -> bool {
        match self {
            Self::Positional => true,
            Self::Situational | Self::NaturalSituational => false,
            Self::Simple | Self::SimpleStrict | Self::Geneva | Self::None => false,
        }
    }

    /// Whether a player may bring back a position that stood after that player's pass.
    pub fn forgets_passes(self) -> bool {
        match self {
            Self::NaturalSituational => true,
            Self::Positional | Self::Situational => false,
            Self::Simple | Self::SimpleStrict | Self::Geneva | Self::None => false,
        }
    }

    /// Whether a play that repeats a position loses its stone, so that every new position changes the game.
    #[inline]
    pub fn removes_repeats(self) -> bool {
        match self {
            Self::Geneva => true,
            Self::Positional | Self::Situational | Self::NaturalSituational => false,
            Self::Simple | Self::SimpleStrict | Self::None => false,
        }
    }
}

impl Recapture {
    fn bans_retaking(self) -> bool {
        match self {
            Self::Free => false,
            Self::Simple | Self::Delayed | Self::NoKo | Self::Stoical | Self::StoicalLarger => true,
        }
    }

    /// Whether it forbids no more than simple ko does.
    pub(super) fn is_like_ko(self) -> bool {
        match self {
            Self::Free | Self::Simple => true,
            Self::Delayed | Self::NoKo | Self::Stoical | Self::StoicalLarger => false,
        }
    }

    /// Whether it is delayed recapture, the no-ko rule, or one of the stoical rules.
    pub fn kinds(self) -> [bool; 3] {
        match self {
            Self::Free | Self::Simple => [false, false, false],
            Self::Delayed => [true, false, false],
            Self::NoKo => [false, true, false],
            Self::Stoical | Self::StoicalLarger => [false, false, true],
        }
    }
}

impl AtariStop {
    /// Whether a series ends at an atari on another's chain, and at one on the mover's own.
    pub fn stops(self) -> [bool; 2] {
        match self {
            Self::Off => [false, false],
            Self::Enemy => [true, false],
            Self::Either => [true, true],
        }
    }
}

impl Cycle {
    pub fn ends_the_game(self) -> bool {
        match self {
            Self::Continue => false,
            Self::NoResult | Self::Draw => true,
        }
    }
}

impl Reach {
    /// The square of the greatest distance to a friendly stone, if there is a limit.
    #[inline]
    pub fn squared(self) -> Option<usize> {
        match self {
            Self::Anywhere => None,
            Self::Knight => Some(5),
            Self::Adjacent => Some(2),
        }
    }
}

impl Link {
    /// The columns and rows from a stone to each place for the next. Empty if it may go anywhere.
    #[inline]
    pub fn offsets(self) -> &'static [(i32, i32)] {
        match self {
            Self::Free => &[],
            Self::Knight => &[(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)],
        }
    }
}

impl Bonus {
    #[inline]
    pub fn applies(self) -> bool {
        match self {
            Self::None => false,
            Self::CentreAndCorners | Self::Sweep => true,
        }
    }
}

impl Scoring {
    pub fn is_territory(self) -> bool {
        match self {
            Self::Area | Self::Sunjang => false,
            Self::Territory => true,
        }
    }

    fn is_inside_walls(self) -> bool {
        match self {
            Self::Area | Self::Territory => false,
            Self::Sunjang => true,
        }
    }
}

impl Tax {
    /// Whether eyes in seki count for nobody.
    pub fn on_seki(self) -> bool {
        match self {
            Self::None => false,
            Self::Seki | Self::All => true,
        }
    }

    /// Whether each living group pays for its two eyes.
    pub fn on_groups(self) -> bool {
        match self {
            Self::None | Self::Seki => false,
            Self::All => true,
        }
    }
}

impl DeadStones {
    pub fn are_agreed(self) -> bool {
        match self {
            Self::Agreed => true,
            Self::Alive => false,
        }
    }
}
