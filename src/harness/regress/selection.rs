//! Choosing a script's tests by number.

use std::ops::RangeInclusive;
use std::str::FromStr;

use nom::Parser;
use nom::character::complete::{char, space0, u64};
use nom::combinator::{all_consuming, opt};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded};

/// Test numbers and ranges of them, written `10,20-30,50-`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestSelection(Vec<RangeInclusive<u64>>);

impl FromStr for TestSelection {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TestSelection, Self::Err> {
        let number = || delimited(space0, u64, space0);
        let range = (number(), opt(preceded(char('-'), opt(number()))))
            .map(|(first, last)| first..=last.map_or(first, |last| last.unwrap_or(u64::MAX)));
        let ranges: nom::IResult<_, _> = all_consuming(separated_list1(char(','), range)).parse(text);
        match ranges {
            Ok((_, ranges)) if !ranges.iter().any(RangeInclusive::is_empty) => Ok(TestSelection(ranges)),
            _ => Err("expected test numbers and rising ranges, such as 10,20-30,50-"),
        }
    }
}

impl TestSelection {
    pub fn contains(&self, number: u64) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }

    /// Each of its numbers once, in order, unless it names more than `most`.
    pub fn listed(&self, most: usize) -> Option<Vec<u64>> {
        let mut numbers: Vec<u64> = self.0.iter().cloned().flatten().take(most + 1).collect();
        let fits = numbers.len() <= most;
        numbers.sort_unstable();
        numbers.dedup();
        fits.then_some(numbers)
    }

    /// Fails if a number or a range names none of the tests, which is most likely a slip.
    pub fn check(&self, tests: &[u64]) -> Result<(), String> {
        let unused = self.0.iter().find(|range| !tests.iter().any(|number| range.contains(number)));
        match unused.cloned().map(RangeInclusive::into_inner) {
            None => Ok(()),
            Some((first, last)) if first == last => Err(format!("no test has the number {first}")),
            Some((first, u64::MAX)) => Err(format!("no test has a number from {first} up")),
            Some((first, last)) => Err(format!("no test has a number from {first} to {last}")),
        }
    }
}

/// Whether later replies can depend on the command, so that it must be sent even when its test is left out.
pub fn has_lasting_effect(command: &str) -> bool {
    const LASTING: &str = "boardsize rectangular_boardsize clear_board komi loadsgf \
        fixed_handicap place_free_handicap set_free_handicap set_position gogui-setup gogui-setup_player \
        play black playwhite gogui-play_sequence undo gg-undo trymove tryko popgo \
        genmove genmove_black genmove_white kgs-genmove_cleanup gomill-genmove_ex \
        lz-genmove_analyze kata-genmove_analyze cgos-genmove_analyze \
        kgs-rules kata-set-rules kata-set-rule time_settings kgs-time_settings kata-time_settings time_left \
        level orientation set_random_seed printsgf \
        kalpa-setup kalpa-variant kalpa-rule kalpa-param_rules kalpa-param_search";
    LASTING.split(' ').any(|name| command.split_whitespace().next() == Some(name))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_selection_is_a_list_of_numbers_and_ranges() {
        let selection: TestSelection = "2, 4-6,9-".parse().unwrap();
        assert_eq!(Vec::from_iter((0..11).filter(|&number| selection.contains(number))), [2, 4, 5, 6, 9, 10]);
        assert_eq!(selection.check(&[2, 5, 70]), Ok(()));
        assert_eq!(selection.check(&[2, 70]).unwrap_err(), "no test has a number from 4 to 6");
        for text in
            ["", "1,", "-3", "5-4", "1-2-3", "a", "1 2", "99999999999999999999", "1-99999999999999999999"]
        {
            assert!(text.parse::<TestSelection>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_refused_or_selects_its_first_number(text in "[0-9]{1,3}[0-9,é -]{0,6}") {
            let first = text.split(|character: char| !character.is_ascii_digit()).next().unwrap();
            let selection = text.parse::<TestSelection>();
            prop_assert!(selection.ok().is_none_or(|selection| selection.contains(first.parse().unwrap())));
        }
    }
}
