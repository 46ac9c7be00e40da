//! The inputs for the whole board: the count, the turn and the rules.

use super::planes::PlaneTotals;
use super::{GLOBALS, GraphInputs};
use crate::go::game::{State, Step};
use crate::go::rules::Colour;

pub(super) fn describe(
    state: &State,
    pending: Option<Step>,
    steps: &[Step],
    inputs: &GraphInputs,
    totals: &PlaneTotals,
) -> [f32; GLOBALS] {
    let (rules, traits, turn, mover) = (state.rules(), state.traits(), state.turn(), state.to_move());
    let (points, unit, next) = (inputs.points(), inputs.unit_of_lead(), rules.after(mover));
    let measured = |lead: f32| (lead / unit / 2.0).clamp(-8.0, 8.0);
    let squashed = |amount: f32| amount / (1.0 + amount.abs());
    let stones = |stones: u32| libm::logf(stones.clamp(1, 100) as f32) / 2.0;
    let of_black = |amount: f32, colour: Colour| if colour == Colour::Black { amount } else { 0.0 };
    let to_take = |colour: Colour| {
        let left = rules.captures_to_win.saturating_sub(turn.prisoners[colour]).max(1);
        if traits.wins_by_capture { (left as f32).sqrt().recip() } else { 0.0 }
    };
    let nearness = |needs: Option<u8>| needs.map_or(0.0, |needs| 3.0 / (2.0 + f32::from(needs)));
    let bonus = if traits.is_counted { state.lead_off_the_board(mover) } else { 0.0 };
    let spare_plays = totals.plays[0] as f32 - totals.plays[1] as f32;
    // Where dead stones are lifted, a pass settles nothing that the network could be wrong about.
    let passes = if traits.lifts_dead_stones && traits.has_lead { 0 } else { turn.passes };
    let amounts = [
        1.0,
        libm::logf(points as f32 / 100.0) / 2.0,
        (inputs.adjacency.mean_degree / 4.0).min(3.0) - 1.0,
        totals.open as f32 / points as f32,
        measured(bonus),
        // Two leads of a filled board differ by an even number, so half a point of komi matters only every other time.
        if traits.is_counted {
            0.5 * libm::sinf(std::f32::consts::PI * (bonus + points as f32 % 2.0))
        } else {
            0.0
        },
        measured(totals.lead),
        squashed(totals.lead),
        if rules.pass { 0.0 } else { squashed(spare_plays / 3.0) },
        stones(state.stones_left()),
        stones(rules.stones_allowed(turn.number.saturating_add(1), points)),
        stones(rules.stones_allowed(turn.number.saturating_add(2), points)),
        of_black(squashed(turn.daggers as f32) * 2.0, mover),
        of_black(squashed(turn.daggers as f32) * 2.0, next),
        to_take(mover),
        to_take(next),
        nearness(totals.needs[0]),
        nearness(totals.needs[1]),
        // Only one side must kill.
        if traits.has_lead && !traits.is_counted { mover.sign() } else { 0.0 },
        if rules.players == 3 { squashed(state.lead_off_the_board(next)) } else { 0.0 },
    ];
    let [stops_at_other, stops_at_own] = rules.atari_stop.stops();
    let [is_delayed, has_no_ko, is_stoical] = rules.recapture.kinds();
    let facts = [
        steps.contains(&Step::Pass),
        passes > 0,
        passes + 1 >= rules.passes_to_end() && passes > 0,
        state.is_closing_turn(),
        state.stones_left() > 1,
        pending.is_some(),
        steps.last() == Some(&Step::Swap),
        rules.pie && !turn.swapped && turn.moves == 0,
        rules.button && turn.button_taker.is_none(),
        rules.players == 3,
        !rules.pass,
        rules.paired,
        state.is_blunt() && turn.daggers > 0,
        rules.rosettes,
        rules.separate_groups,
        stops_at_other,
        stops_at_own,
        !rules.link.offsets().is_empty(),
        rules.reach.squared().is_some(),
        rules.ko.removes_repeats(),
        is_delayed,
        has_no_ko,
        is_stoical,
        rules.tax.on_groups(),
        rules.board.is_hexagonal(),
        inputs.adjacency.lines[0] == u8::MAX,
        // Each of the traits is put so that it is false in Go.
        !traits.captures_as_go,
        !traits.takes_stones,
        !traits.ataris_matter,
        !traits.needs_liberty,
        traits.least_liberties > 1,
        !traits.two_eyes_live,
        traits.loses_own_stones && !rules.suicide,
        traits.marks_stones,
        traits.encloses,
        traits.jumps,
        traits.needs_anchors,
        !traits.is_counted,
        traits.wins_by_connection,
        !traits.counts_regions,
        traits.counts_prisoners && !traits.is_played_out_by_area(),
    ];
    let mut globals = [0.0; GLOBALS];
    globals
        .iter_mut()
        .zip(amounts.into_iter().chain(facts.map(f32::from)))
        .for_each(|(global, value)| *global = value);
    globals
}
