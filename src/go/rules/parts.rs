//! One enum for each rule.

/// A rule whose values are words.
pub(super) trait Word: Copy + PartialEq + 'static {
    const VALUES: &'static [Self];
    const WORDS: &'static [&'static str];
}

/// Declares a rule: each value, its word, and what it means to a player. The first is the default.
macro_rules! rule {
    ($(#[$doc:meta])* $name:ident { $($value:ident = $word:literal => $meaning:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $(#[doc = $meaning] $value,)+ }

        impl $name {
            pub(super) const MEANINGS: &'static [&'static str] = &[$($meaning),+];
        }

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
        Normal = "normal" => "A play removes the enemy chains that it leaves with no liberty.",
        Alak = "alak" => "A play removes the enemy chains beside it that have no liberty. Your own chain stays even with none.",
        Simultaneous = "simultaneous" => "After a play, all chains with no liberty are removed together, your own too.",
        OneEyed = "one_eyed" => "A play removes the enemy chains that it leaves with no liberty, but your own chain needs a liberty first. So one eye lives.",
        Atari = "atari" => "A play removes the enemy chains beside it that are down to one liberty, and your own chain needs two.",
        None = "none" => "Nothing is captured in play, and a stone needs no liberty.",
        Forbidden = "forbidden" => "No play may leave any chain without a liberty, so nothing is ever captured.",
    }
}

rule! {
    /// Which earlier positions a play may not bring back.
    Ko {
        Positional = "positional" => "No play may bring back any earlier position (positional superko).",
        Simple = "simple" => "No play may bring back the position before the previous move (simple ko). A pass lifts that ban.",
        SimpleStrict = "simple_strict" => "No play may bring back the position before the latest play, even after a pass (strict simple ko).",
        Situational = "situational" => "No play may bring back a position that stood after your own play or pass (situational superko).",
        NaturalSituational = "natural_situational" => "No play may bring back a position that stood after a play of your own (natural situational superko).",
        Geneva = "geneva" => "A play may repeat a position, but its stone is then removed too (the Geneva rule).",
        None = "none" => "There is no ko rule.",
    }
}

rule! {
    /// A local ban, applied on top of the ko rule.
    Recapture {
        Free = "free" => "Nothing is added to the ko rule.",
        Simple = "simple" => "A ko may never be retaken at once.",
        Delayed = "delayed" => "You may not play where the previous move removed a stone.",
        NoKo = "no_ko" => "You may not make a play that one reply could undo, so no ko ever starts.",
        Stoical = "stoical" => "You may not capture anywhere straight after a capture.",
        StoicalLarger = "stoical_larger" => "Straight after a capture, you may capture only if you take more stones.",
    }
}

rule! {
    /// What happens when a legal play repeats a situation.
    Cycle {
        Continue = "continue" => "Play goes on after a legal repetition.",
        NoResult = "no_result" => "If a position comes back with the same player to move, and nobody has passed since, the game has no result.",
        Draw = "draw" => "If a position comes back with the same player to move, the game is a draw.",
    }
}

rule! {
    /// Whose atari ends a series.
    AtariStop {
        Off = "off" => "An atari does not end a turn.",
        Enemy = "enemy" => "A stone that leaves an enemy chain beside it with one liberty, in atari, ends your turn.",
        Either = "either" => "A stone that leaves an enemy chain beside it or its own with one liberty, in atari, ends your turn.",
    }
}

rule! {
    /// How the game is won, if not by a count.
    Goal {
        Count = "none" => "The most points win.",
        OppositeSides = "opposite_sides" => "You win at once when one of your chains touches two opposite sides.",
        ThreeSides = "three_sides" => "You win at once when one of your chains touches three alternate sides.",
        Captures = "captures" => "You win at once when you have captured enough stones.",
        LastPlay = "last_play" => "Whoever makes the last play wins.",
        KillAll = "kill_all" => "White wins if any white stone is left at the end, and otherwise Black does.",
    }
}

rule! {
    /// How near a friendly stone a play must be.
    Reach {
        Anywhere = "none" => "A stone may be any distance from your others.",
        Knight = "knight" => "A stone must be within a knight's move of one of your own, if you have any.",
        Adjacent = "adjacent" => "A stone must be beside one of your own or diagonally next to it, if you have any.",
    }
}

rule! {
    /// How each stone of a series must lie to the one before.
    Link {
        Free = "none" => "The stones of a turn may lie anywhere.",
        Knight = "knight" => "Each stone of a turn must be a knight's move from the one before, and a turn that is begun must be finished.",
    }
}

rule! {
    /// Tibetan Go's adjustments to the count.
    Bonus {
        None = "none" => "No point is worth more than another.",
        CentreAndCorners = "centre_and_corners" => "The first to play on the centre gains 5. You lose 20 for each of your two corners whose 1-1 or 3-3 point your opponent ends with.",
        Sweep = "sweep" => "Owning all four 1-1 points gains 20, and 5 more with the centre.",
    }
}

rule! {
    /// What is counted beside surrounded points: stones, prisoners, or the stones that make no wall.
    Scoring {
        Area = "area" => "You score your stones on the board, and the empty points that only they surround.",
        Territory = "territory" => "You score the empty points that only your stones surround, and your prisoners.",
        Sunjang = "sunjang" => "You lift all your stones but the walls of your territory, leaving no wall in atari, and score the empty points inside. Prisoners count for nothing.",
    }
}

rule! {
    /// Which surrounded points do not count.
    Tax {
        None = "none" => "Every surrounded point counts.",
        Seki = "seki" => "Eyes in seki count for nobody.",
        All = "all" => "Eyes in seki count for nobody, and each living group pays two points.",
    }
}

rule! {
    /// White's compensation for a handicap of `n` stones.
    HandicapBonus {
        Zero = "0" => "White gets no points for a handicap.",
        AllButOne = "n-1" => "White gets a point for each handicap stone after the first.",
        All = "n" => "White gets a point for each handicap stone.",
    }
}

rule! {
    /// Who wins when the counts are equal.
    Tie {
        Draw = "draw" => "Equal counts are a draw.",
        Black = "b" => "Black wins a tie.",
        White = "w" => "White wins a tie.",
    }
}

rule! {
    /// What happens to doomed stones at the count.
    DeadStones {
        Agreed = "agreed" => "At the end the players agree which stones cannot escape capture, and lift them.",
        Alive = "alive" => "Every stone on the board at the end is alive, so capture what you can first.",
    }
}

/// The stones of the first turn, if that is more than the series gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeadStart {
    Stones(u32),
    /// 17 on 19x19, and in proportion on other boards.
    Scaled,
}
