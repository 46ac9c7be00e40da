//! The ways in which the rules refuse an action.

use crate::go::rules::Colour;

/// A rule against repetition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ban {
    #[error("simple ko")]
    SimpleKo,
    #[error("strict simple ko")]
    StrictKo,
    #[error("positional superko")]
    Positional,
    #[error("situational superko")]
    Situational,
    #[error("natural situational superko")]
    NaturalSituational,
}

/// The rule that forbids an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Illegal {
    #[error("the game is over")]
    GameOver,
    #[error("it is {0}'s turn")]
    OutOfTurn(Colour),
    #[error("{0} does not play in this game")]
    NoSuchPlayer(Colour),
    #[error("the point is occupied")]
    Occupied,
    #[error("the point is marked or enclosed, and can never be played")]
    Closed,
    #[error("suicide is forbidden")]
    Suicide,
    #[error("a stone needs a liberty before it captures")]
    NoLibertyBeforeCapture,
    #[error("capturing is forbidden")]
    CaptureForbidden,
    #[error("a play must change the board")]
    Unchanged,
    /// `ply` is the earlier position's place in the history.
    #[error("{ban} forbids repeating an earlier position")]
    Repeats { ban: Ban, ply: usize },
    #[error("delayed recapture forbids playing where the previous move has just removed a stone")]
    JustEmptied,
    #[error("the no-ko rule forbids a play that one reply could undo")]
    StartsKo,
    #[error("the stoical rule forbids this capture straight after a capture")]
    CaptureAfterCapture,
    #[error("passing is not allowed")]
    NoPass,
    #[error("swap needs the pie rule, and can only answer the game's first stone")]
    NoSwap,
    #[error("the stone would be too far from a friendly stone")]
    OutOfReach,
    #[error("two stones of one series may not be in the same chain")]
    JoinsSeries,
    #[error("the stone must be a knight's move from the one before")]
    NotLinked,
    #[error("there would be no place for the next stone, a knight's move away")]
    NoPlaceForNext,
    #[error("a turn that has been begun must be finished")]
    TurnUnfinished,
    #[error("paired play takes one stone in the first turn and two in every other")]
    WrongNumberOfStones,
    #[error("two stones at once take a dagger, and this player has none")]
    NoDagger,
    #[error("the stones of a blunt dagger may not touch any stone")]
    BluntDaggerTouches,
    #[error("the opponent may not be mirrored ten times in a row")]
    TenthMirror,
    #[error("a jump is a Medusa move in a straight line over friendly stones to the first empty cell")]
    NotAJump,
    #[error("this chain has already jumped in this turn")]
    ChainHasJumped,
    #[error("a Medusa turn has one placement at most, before any jump")]
    PlacementComesFirst,
}

impl Illegal {
    /// Whether some server's rules might allow the play: it is a repetition or a suicide.
    pub fn depends_on_rule_set(self) -> bool {
        matches!(self, Self::Suicide | Self::Unchanged | Self::Repeats { .. })
    }
}
