//! A diagnosis in words, for a club player.

use super::comparison::Comparison;
use super::diagnosis::Diagnosis;
use super::lesson::{Fate, GameMove, Kind, Lesson, LifeStatus, Unit, named};
use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// A move is said to kill or save stones only if it is within so many steps of them.
const REACH: usize = 3;

pub(super) fn lesson(played: GameMove, comparison: &Comparison, diagnosis: &Diagnosis) -> Lesson {
    let (state, topology) = (&comparison.state, comparison.state.topology());
    let unit = Unit::of(state.rules());
    let what = Wording { state, played: played.action, diagnosis }.what_happened();
    // In these kinds only the first half can be proved. The rest is the search's advice.
    let what = match what
        .split_once("; ")
        .filter(|_| matches!(diagnosis.kind, Kind::Ladder | Kind::NotNeeded | Kind::LostGame))
    {
        Some((claim, advice)) => format!("{claim} ({}); {advice}", diagnosis.certainty),
        None => format!("{what} ({})", diagnosis.certainty),
    };
    let mut stones = diagnosis.stones.clone();
    stones.sort_unstable();
    Lesson {
        number: played.number,
        event: played.event,
        colour: played.colour,
        played: played.action.name(topology),
        kind: diagnosis.kind,
        sentence: format!("{}. {}", capitalised(&what), cost(diagnosis.cost, unit)),
        cost: (10.0 * diagnosis.cost).round() / 10.0,
        unit,
        certainty: diagnosis.certainty,
        stones: stones.iter().map(|&stone| topology.name(stone).to_owned()).collect(),
        fate: diagnosis.fate,
        better: named(&diagnosis.better, topology),
        punishment: named(&diagnosis.punishment, topology),
        answers: diagnosis.answers.iter().map(|action| action.name(topology)).collect(),
        repeats: Vec::new(),
        before: comparison.better.appraisal.value,
        after: comparison.played.appraisal.value,
    }
}

/// Adds the other moves that lost at the same place, in the order of play.
pub(super) fn add_repeats(lesson: &mut Lesson, repeats: &[GameMove]) {
    lesson.repeats = repeats.iter().map(|repeat| repeat.number).collect();
    let who = match repeats.iter().all(|repeat| repeat.colour == lesson.colour) {
        true => player(lesson.colour),
        false if repeats.iter().all(|repeat| repeat.colour != lesson.colour) => {
            player(lesson.colour.opponent())
        }
        false => "Both players".to_owned(),
    };
    let when = match lesson.repeats[..] {
        [] => return,
        [only] => format!("at move {only}"),
        [first, second] => format!("at moves {first} and {second}"),
        [first, .., last] => format!("{} times from move {first} to {last}", repeats.len()),
    };
    lesson.sentence += &format!(" {who} also went wrong here {when}.");
}

pub(super) fn cost(cost: f32, unit: Unit) -> String {
    match unit {
        Unit::Points if cost < 1.5 => "That costs about a point.".to_owned(),
        Unit::Points => format!("That costs about {cost:.0} points."),
        Unit::Percent => format!("That costs about {cost:.0}% of win rate."),
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn player(colour: Colour) -> String {
    capitalised(colour.name())
}

struct Wording<'a> {
    state: &'a State,
    played: Action,
    diagnosis: &'a Diagnosis,
}

impl Wording<'_> {
    fn name(&self, action: Action) -> String {
        if action == Action::Pass { "a pass".to_owned() } else { action.name(self.state.topology()) }
    }

    fn is_near(&self, action: Action) -> bool {
        let stones = &self.diagnosis.stones;
        stones.is_empty() || self.state.topology().is_within(REACH, &action.landings(), stones)
    }

    fn stones(&self) -> String {
        let name = |&stone: &Point| self.state.topology().name(stone);
        let stones = &self.diagnosis.stones[..];
        let colour =
            stones.first().and_then(|&stone| self.state.board().stone(stone)).map_or("", Colour::name);
        match stones {
            [] => String::new(),
            [only] => format!("the {colour} stone at {}", name(only)),
            [one, other] => format!("the {colour} stones at {} and {}", name(one), name(other)),
            [first, ..] => format!("the {} {colour} stones at {}", stones.len(), name(first)),
        }
    }

    /// The better move, or its line if it starts away from the stones.
    fn better(&self) -> String {
        let action = self.diagnosis.better[0].1;
        if self.is_near(action) { self.name(action) } else { format!("the line from {}", self.name(action)) }
    }

    /// ` with C3`, if the opponent's first move is the one that does it.
    fn with(&self) -> String {
        let is_telling = |&&(colour, action): &&(Colour, Action)| {
            colour != self.state.to_move() && action != Action::Pass && self.is_near(action)
        };
        let first = self.diagnosis.punishment.first().filter(is_telling);
        first.map_or(String::new(), |&(_, action)| format!(" with {}", self.name(action)))
    }

    fn what_happened(&self) -> String {
        let Diagnosis { kind, fate, ref stones, ref better, ref punishment, .. } = *self.diagnosis;
        let (mover, best) = (self.state.to_move(), self.name(better[0].1));
        let is_own = stones.first().is_some_and(|&stone| self.state.board().stone(stone) == Some(mover));
        let (them, they_are) = if stones.len() == 1 { ("it", "it is") } else { ("them", "they are") };
        let (lives, is_taken) = if stones.len() == 1 { ("lives", "is") } else { ("live", "are") };
        let (at_once, opponent) = (better.len() == 1, player(mover.opponent()));
        let (played, stones, better, with) =
            (self.name(self.played), self.stones(), self.better(), self.with());
        let saved = match fate.map(|fate| fate.better) {
            Some(LifeStatus::Unsettled) => format!("given {them} a chance"),
            _ => format!("saved {them}"),
        };
        let saves = match fate.map(|fate| fate.played) {
            Some(LifeStatus::Unsettled) => "has a chance".to_owned(),
            _ => format!("saves {them}"),
        };
        match (kind, fate.map(|Fate { better, played, .. }| (better, played))) {
            (Kind::GroupDied, Some((LifeStatus::Ko, _))) => {
                format!(
                    "{played} lets {opponent} kill {stones}{with}; {better} would have made a ko for {them}"
                )
            }
            (Kind::GroupDied, Some((_, LifeStatus::Ko))) => format!(
                "{played} lets {opponent} start a ko for the life of {stones}{with}; {better} would have {saved}"
            ),
            (Kind::GroupDied, _) => {
                format!("{played} lets {opponent} kill {stones}{with}; {better} would have {saved}")
            }
            (Kind::MissedKill, Some((LifeStatus::Ko, _))) => format!(
                "{better} would have made a ko for the life of {stones}; after {played}, {opponent} {saves}{with}"
            ),
            (Kind::MissedKill, Some((_, LifeStatus::Ko))) => {
                format!("{better} would have killed {stones}; after {played}, {opponent} makes a ko{with}")
            }
            (Kind::MissedKill, _) => {
                format!("{better} would have killed {stones}; after {played}, {opponent} {saves}{with}")
            }
            (Kind::StonesCaptured, Some(_)) => {
                format!("{played} lets {opponent} capture {stones}{with}; {better} would have {saved}")
            }
            (Kind::StonesCaptured, None) => {
                format!("after {played}, {stones} {is_taken} captured in the best line; {best} was better")
            }
            (Kind::MissedCapture, Some(_)) => {
                format!("{better} would have captured {stones}; after {played}, {opponent} {saves}{with}")
            }
            (Kind::MissedCapture, None) => {
                format!("the line from {best} captures {stones}, and {played} does not")
            }
            (Kind::CutOff, fate) => {
                let result = if fate.is_some() { "lost" } else { "in danger" };
                format!(
                    "{played} lets {opponent} cut off {stones}{with}, and {they_are} {result}; {best} connects"
                )
            }
            (Kind::MissedCut, fate) => {
                let result = if fate.is_some() { "captured" } else { "attacked" };
                format!(
                    "{better} would have cut off and {result} {stones}; after {played}, {opponent} connects{with}"
                )
            }
            (Kind::GroupWeakened, _) => {
                format!("{played} lets {opponent} attack {stones}{with}; {they_are} safer after {best}")
            }
            (Kind::MissedAttack, _) => {
                format!(
                    "{better} would have put {stones} in more danger; after {played}, {opponent} defends{with}"
                )
            }
            (Kind::Ladder, _) if is_own => {
                format!(
                    "{played} runs with {stones}, but {opponent} catches {them} in a ladder; {best} was better"
                )
            }
            (Kind::Ladder, _) => {
                format!(
                    "{played} chases {stones}, but the ladder fails and {opponent} gets out{with}; {best} was better"
                )
            }
            (Kind::NotNeeded, Some((LifeStatus::Dead, _))) => {
                format!("{played} was not needed, as {stones} {is_taken} dead without it; {best} was bigger")
            }
            (Kind::NotNeeded, Some(_)) => {
                format!("{played} was not needed, as {stones} {lives} without it; {best} was bigger")
            }
            (Kind::NotNeeded, None) => {
                format!(
                    "{played} was not needed, as that area is {}'s without it; {best} was bigger",
                    player(mover)
                )
            }
            (Kind::LostGame, _) if punishment.is_empty() => {
                format!("{played} loses at once; {best} was better")
            }
            (Kind::LostGame, _) => format!("{played} lets {opponent} win the game{with}; {best} was better"),
            (Kind::MissedWin, _) if at_once => {
                format!("{best} would have won at once, and {played} does not")
            }
            (Kind::MissedWin, _) => {
                format!("the line from {best} would have won the game, and {played} leaves it")
            }
            (Kind::BetterNearby | Kind::Unexplained, _) => {
                format!("{best} was the better move here{}", self.answer(&played))
            }
            (Kind::BiggerElsewhere, _) => match self.diagnosis.better[0].1 {
                Action::Pass => format!("a pass was better than {played}{}", self.answer(&played)),
                _ => format!("{best} was bigger than {played}{}", self.answer(&played)),
            },
        }
    }

    fn answer(&self, played: &str) -> String {
        let (opponent, best) = (self.state.to_move().opponent(), self.diagnosis.better[0].1);
        match self.diagnosis.punishment.first() {
            Some(&(colour, action)) if colour == opponent && action != Action::Pass && action == best => {
                format!("; after {played}, {} takes that point", player(opponent))
            }
            Some(&(colour, action)) if colour == opponent && action != Action::Pass => {
                format!("; after {played}, {} gets to play {}", player(opponent), self.name(action))
            }
            _ => String::new(),
        }
    }
}
