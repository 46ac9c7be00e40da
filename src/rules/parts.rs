//! One enum for each rule.

/// A rule whose values are words.
pub(super) trait Word: Copy + PartialEq + 'static {
    const VALUES: &'static [Self];
    const WORDS: &'static [&'static str];
}

/// Declares a rule. Its first value is the default.
macro_rules! rule {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$value_doc])* $value,)+ }

        impl Word for $name {
            const VALUES: &'static [Self] = &[$(Self::$value),+];
            const WORDS: &'static [&'static str] = &[$($word),+];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::VALUES[0]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(Self::WORDS[*self as usize])
            }
        }
    };
}

impl Word for bool {
    const VALUES: &'static [Self] = &[false, true];
    const WORDS: &'static [&'static str] = &["false", "true"];
}

impl Word for super::Colour {
    const VALUES: &'static [Self] = &[Self::Black, Self::White];
    const WORDS: &'static [&'static str] = &["b", "w"];
}

/// The games that have rules of their own. A preset fixes this; no key changes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    #[default]
    Go,
    Anchor,
    Medusa,
    Dots,
    Paper,
}

rule! {
    /// Which chains a play removes.
    Capture {
        Normal = "normal",
        /// The player's own chain stays, even with no liberty.
        Alak = "alak",
        /// Chains of both colours are judged before any is removed.
        Simultaneous = "simultaneous",
        /// A play needs a liberty before its captures.
        OneEyed = "one_eyed",
        /// Chains with one liberty go too.
        Atari = "atari",
        None = "none",
        /// A play that would capture is illegal.
        Forbidden = "forbidden",
    }
}

rule! {
    /// Which earlier positions a play may not bring back.
    Ko {
        Positional = "positional",
        /// The one before the previous move, so a pass lifts the ban.
        Simple = "simple",
        /// The one before the latest play.
        SimpleStrict = "simple_strict",
        /// Any that stood after the same player's play or pass.
        Situational = "situational",
        /// Any that stood after the same player's play.
        NaturalSituational = "natural_situational",
        /// None, but a stone that repeats a position is removed.
        Geneva = "geneva",
        None = "none",
    }
}

rule! {
    /// A local ban, applied on top of the ko rule.
    Recapture {
        Free = "free",
        Simple = "simple",
        /// No play on a point that the previous move emptied.
        Delayed = "delayed",
        /// No play that one reply could undo.
        NoKo = "no_ko",
        /// No capture straight after a capture.
        Stoical = "stoical",
        /// The same, unless it takes more stones.
        StoicalLarger = "stoical_larger",
    }
}

rule! {
    /// What happens when a legal play repeats a situation.
    Cycle {
        Continue = "continue",
        /// The game is void, unless a pass lies inside the cycle.
        NoResult = "no_result",
        Draw = "draw",
    }
}

rule! {
    /// How many stones the first turns allow.
    Series {
        Single = "1111",
        Growing = "1234",
        Double = "1222",
        Odd = "1357",
    }
}

rule! {
    /// Whose atari ends a series.
    AtariStop {
        Off = "off",
        Enemy = "enemy",
        Either = "either",
    }
}

rule! {
    /// How the game is won, if not by a count.
    Goal {
        Count = "none",
        OppositeSides = "opposite_sides",
        ThreeSides = "three_sides",
        /// By taking `captures_to_win` stones.
        Captures = "captures",
        /// By making the last legal play.
        LastPlay = "last_play",
        /// White wins with any stone left at the end, and Black otherwise.
        KillAll = "kill_all",
    }
}

rule! {
    /// How near a friendly stone a play must be.
    Reach {
        Anywhere = "none",
        Knight = "knight",
        Adjacent = "adjacent",
    }
}

rule! {
    /// How each stone of a series must lie to the one before.
    Link {
        Free = "none",
        /// A knight's move away. Such a series is played whole or not at all.
        Knight = "knight",
    }
}

rule! {
    /// Tibetan Go's adjustments to the count.
    Bonus {
        None = "none",
        CentreAndCorners = "centre_and_corners",
        Sweep = "sweep",
    }
}

rule! {
    /// What is counted beside surrounded points: stones, or prisoners.
    Scoring {
        Area = "area",
        Territory = "territory",
    }
}

rule! {
    /// Which surrounded points do not count.
    Tax {
        None = "none",
        /// Eyes in seki.
        Seki = "seki",
        /// Those, and two points for each living group.
        All = "all",
    }
}

rule! {
    /// White's compensation for a handicap of `n` stones.
    HandicapBonus {
        Zero = "0",
        AllButOne = "n-1",
        All = "n",
    }
}

rule! {
    /// Who wins when the counts are equal.
    Tie {
        Draw = "draw",
        Black = "b",
        White = "w",
    }
}

rule! {
    /// What happens to doomed stones at the count.
    DeadStones {
        /// The players agree on them and lift them.
        Agreed = "agreed",
        /// Every stone on the board counts as alive.
        Alive = "alive",
    }
}

rule! {
    /// The stones that are on the board before the first move.
    Start {
        Empty = "empty",
        /// Six of each colour, along the third line.
        Tibetan = "tibetan",
    }
}

/// The stones of the first turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeadStart {
    Stones(u32),
    /// 17 on 19x19, and in proportion on other boards.
    Scaled,
}
