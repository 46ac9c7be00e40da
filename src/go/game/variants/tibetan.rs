//! Tibetan Go's bonuses for the centre and the corners.

use crate::go::game::State;
use crate::go::rules::{Bonus, Colour};
use crate::go::topology::{Coordinates, Point};

const CENTRE: Coordinates = (9, 9);
/// Tibetan Go's corners: the 1-1 point, the 3-3 point and whose it is.
const CORNERS: [(Coordinates, Coordinates, Colour); 4] = [
    ((1, 1), (3, 3), Colour::White),
    ((17, 17), (15, 15), Colour::White),
    ((1, 17), (3, 15), Colour::Black),
    ((17, 1), (15, 3), Colour::Black),
];

impl State {
    /// The points that are worth more than one, each with a player who gains or keeps something by it.
    pub fn bonus_points(&self) -> impl Iterator<Item = (Point, Colour)> {
        let corners = CORNERS
            .into_iter()
            .flat_map(|(corner, three_three, holder)| [(corner, holder), (three_three, holder)]);
        let centre = [Colour::Black, Colour::White].map(|colour| (CENTRE, colour));
        let all = centre.into_iter().filter(|_| self.turn().centre_taker.is_none()).chain(corners);
        all.take_while(|_| self.rules.bonus.applies())
            .filter_map(|((x, y), colour)| Some((self.topology().at(x, y)?, colour)))
    }

    /// The centre of the board, under rules that give it a bonus.
    #[inline]
    pub fn bonus_centre(&self) -> Option<Point> {
        self.rules.bonus.applies().then(|| self.topology().at(CENTRE.0, CENTRE.1))?
    }

    /// The point whose first stone earns a bonus, while nobody has played there.
    pub fn open_centre(&self) -> Option<Point> {
        let is_open = match self.rules.bonus {
            Bonus::None | Bonus::Sweep => false,
            Bonus::CentreAndCorners => self.turn().centre_taker.is_none(),
        };
        self.bonus_centre().filter(|_| is_open)
    }

    /// What `colour` can expect of Tibetan Go's bonuses, from each colour's `chance` of owning each point. It is exact
    /// if those are all 0 or 1.
    pub fn tibetan_bonus(&self, colour: Colour, chance: impl Fn(Point, Colour) -> f64) -> f64 {
        let owns = |(x, y), colour| self.topology().at(x, y).map_or(0.0, |point| chance(point, colour));
        match self.rules.bonus {
            Bonus::None => 0.0,
            Bonus::Sweep => {
                let sweeps: f64 = CORNERS.iter().map(|&(corner, ..)| owns(corner, colour)).product();
                sweeps * (20.0 + 5.0 * owns(CENTRE, colour))
            }
            Bonus::CentreAndCorners => {
                let taken = |place| owns(place, colour.opponent());
                let own = CORNERS.iter().filter(|&&(.., holder)| holder == colour);
                let lost: f64 =
                    own.map(|&(corner, three_three, _)| taken(corner).max(taken(three_three))).sum();
                5.0 * f64::from(self.turn().centre_taker == Some(colour)) - 20.0 * lost
            }
        }
    }
}
