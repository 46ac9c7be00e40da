//! The players' colours.

use std::fmt;
use std::ops::{Index, IndexMut};

/// A player, and the colour of that player's stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(u8)]
pub enum Colour {
    Black = 1,
    White = 2,
    /// The third player of a three-colour game.
    Red = 3,
}

impl Colour {
    pub const ALL: [Self; 3] = [Self::Black, Self::White, Self::Red];

    /// The other player of a two-player game.
    #[inline]
    pub fn opponent(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }

    /// Reads a name or an initial, in any letter case.
    pub fn parse(word: &str) -> Option<Self> {
        let is = |name: &str| word.eq_ignore_ascii_case(name) || word.eq_ignore_ascii_case(&name[..1]);
        Self::ALL.into_iter().find(|colour| is(colour.name()))
    }

    /// `black`, `white` or `red`.
    pub fn name(self) -> &'static str {
        ByColour(["black", "white", "red"])[self]
    }

    /// `B`, `W` or `R`.
    pub fn initial(self) -> char {
        ByColour(['B', 'W', 'R'])[self]
    }

    /// 1 for Black and -1 otherwise: turns Black's margin into this player's.
    #[inline]
    pub fn sign(self) -> f32 {
        if self == Self::Black { 1.0 } else { -1.0 }
    }

    /// Turns Black's win rate into this colour's, or back, in a game for two.
    pub fn view_of(self, win_rate: f32) -> f32 {
        if self == Self::Black { win_rate } else { 1.0 - win_rate }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// One value for each colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ByColour<T>(pub [T; 3]);

impl<T> Index<Colour> for ByColour<T> {
    type Output = T;

    #[inline]
    fn index(&self, colour: Colour) -> &T {
        &self.0[colour as usize - 1]
    }
}

impl<T> IndexMut<Colour> for ByColour<T> {
    #[inline]
    fn index_mut(&mut self, colour: Colour) -> &mut T {
        &mut self.0[colour as usize - 1]
    }
}

impl<T> ByColour<T> {
    /// With Black's value and White's exchanged.
    pub fn swapped(self) -> Self {
        let [black, white, red] = self.0;
        Self([white, black, red])
    }

    /// Each colour's value from a function.
    #[inline]
    pub fn each(value: impl FnMut(Colour) -> T) -> Self {
        Self(Colour::ALL.map(value))
    }
}

impl ByColour<f32> {
    /// In a game for two: Black's value, and its opposite for White.
    #[inline]
    pub fn opposed(black: f32) -> Self {
        Self([black, -black, 0.0])
    }
}
