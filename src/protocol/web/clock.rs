//! The clocks of a timed game. The page measures how long a move takes, and the timekeeper says what that leaves.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::CallError;
use crate::go::clock::{Clock, ClockReading, TimeControl, Timekeeper};
use crate::go::records::{GameInfo, SgfNode, Tree};
use crate::go::rules::Colour;

/// A clock belongs to a seat, which keeps it through a swap.
#[derive(Deserialize)]
pub struct Clocks {
    control: String,
    /// After each seat's last move. One that has not moved has its full time.
    left: BTreeMap<Colour, ClockReading>,
    /// The seat that has just moved, and the milliseconds that it took.
    charge: Option<(Colour, u64)>,
}

pub type Countdowns = BTreeMap<Colour, Vec<ClockReading>>;

/// The clock of an engine that is to move, as it stands now.
#[derive(Deserialize)]
pub struct RunningClock {
    control: String,
    left: ClockReading,
}

pub fn control(text: &str) -> Result<TimeControl, CallError> {
    text.parse().map_err(|_| {
        CallError::new(
            "the clock needs numbers that leave time to play, and from 1 to 1000 periods or stones",
        )
    })
}

impl Clocks {
    pub fn countdowns(&self, seats: &[Colour]) -> Result<Countdowns, CallError> {
        let control = control(&self.control)?;
        let countdown = |&seat: &Colour| {
            let resumed = self.left.get(&seat).map(|&left| Timekeeper::resume(control, left));
            let mut clock = resumed.unwrap_or(Timekeeper::new(control));
            let charge = self.charge.filter(|&(mover, _)| mover == seat);
            match charge.is_none_or(|(_, millis)| clock.charge(Duration::from_millis(millis))) {
                true => Ok((seat, clock.countdown())),
                false => Err(CallError::new("the move came after the time had run out")),
            }
        };
        seats.iter().map(countdown).collect()
    }
}

/// An engine's own account of its time. With no `running` clock it has no limit.
pub fn for_engine(running: Option<&RunningClock>, mover: Colour, lag: Duration) -> Result<Clock, CallError> {
    let mut clock = Clock::new(lag);
    if let Some(RunningClock { control: text, left }) = running {
        clock.set_control(control(text)?);
        clock.set_time_left(mover as usize - 1, left.time(), left.count);
    }
    Ok(clock)
}

pub fn read_control(tree: &Tree) -> Option<TimeControl> {
    let header = GameInfo::of(tree);
    TimeControl::from_sgf_values(&header.get("TM")?, header.get("OT").as_deref())
}

pub fn write_control(root: &mut SgfNode, control: TimeControl) {
    let (main, overtime) = control.sgf_values();
    root.set("TM", main);
    root.set_all("OT", overtime);
}

/// The properties with the time that a node's mover has left: `BL` and `OB`, or `WL` and `OW`.
fn properties(node: &SgfNode) -> Option<[String; 2]> {
    let initial = node.moves().last()?.0.initial();
    Some([format!("{initial}L"), format!("O{initial}")])
}

pub fn read_left(node: &SgfNode) -> Option<ClockReading> {
    let [seconds, count] = properties(node)?.map(|name| node.get(&name));
    let seconds = seconds?.trim().parse().ok().filter(|seconds: &f64| seconds.is_finite())?;
    Some(ClockReading { seconds, count: count.and_then(|count| count.trim().parse().ok()).unwrap_or(0) })
}

pub fn write_left(node: &mut SgfNode, left: ClockReading) {
    let Some([seconds, count]) = properties(node) else { return };
    node.set(&seconds, left.seconds.to_string());
    node.set_all(&count, (left.count > 0).then(|| left.count.to_string()));
}
