//! WBaduk's NGF: a header whose lines are known by their order, then a `PM` line for each move.

use nom::bytes::complete::tag_no_case;
use nom::combinator::all_consuming;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::tree_builder::{ColumnRow, NumberedLine, TreeBuilder, line_error};
use super::{colour, letter, lines};
use crate::go::records::numbers;
use crate::go::records::tree::Tree;
use crate::go::rules::Colour;

/// The header lies within this many lines of the start.
const MAX_HEADER_LINES: usize = 64;

/// A header's lines, which have the place of the title as 0.
struct NgfLayout {
    /// Starts every line.
    prefix: &'static str,
    size: usize,
    handicap: usize,
    komi: usize,
    date: usize,
    /// The number of moves, which comes last.
    count: usize,
}

const USUAL: NgfLayout = NgfLayout { prefix: "", size: 1, handicap: 5, komi: 7, date: 8, count: 11 };
const OLDER: NgfLayout = NgfLayout { prefix: "GI", size: 6, handicap: 7, komi: 9, date: 5, count: 10 };

struct NgfHeader<'a> {
    layout: &'static NgfLayout,
    lines: Vec<NumberedLine<'a>>,
}

impl<'a> NgfHeader<'a> {
    /// The first run of lines that has its numbers in the right places. A blank line is an empty field, unless the
    /// file is double-spaced.
    fn find(text: &'a str) -> Option<Self> {
        // The title may be missing.
        let start = [(0, "")].into_iter().chain(lines(text)).take(MAX_HEADER_LINES);
        let spaced: Vec<_> = start.take_while(|(_, line)| stone(line).is_err()).collect();
        let packed: Vec<_> =
            spaced.iter().copied().filter(|&(number, line)| number == 0 || !line.is_empty()).collect();
        let layouts =
            [spaced, packed].into_iter().flat_map(|lines| [(lines.clone(), &USUAL), (lines, &OLDER)]);
        layouts.into_iter().find_map(|(lines, layout)| {
            let headers =
                lines.windows(layout.count + 1).map(|lines| NgfHeader { layout, lines: lines.to_vec() });
            headers.into_iter().find(|header| {
                let is_count = |at| header.field(at).parse::<u32>().is_ok();
                [layout.size, layout.handicap, layout.count].into_iter().all(is_count)
                    && numbers::amount(header.field(layout.komi)).is_some()
            })
        })
    }

    fn field(&self, at: usize) -> &'a str {
        self.lines[at].1.strip_prefix(self.layout.prefix).unwrap_or_default().trim()
    }

    fn describe(&self, builder: &mut TreeBuilder) -> Result<(), String> {
        let layout = self.layout;
        builder.set("GN", self.field(0));
        // The older layout does not say which player has which colour.
        let is_usual = layout.prefix.is_empty();
        if is_usual {
            for (colour, player) in [(Colour::White, self.field(2)), (Colour::Black, self.field(3))] {
                let (name, rank) = player.rsplit_once(char::is_whitespace).unwrap_or((player, ""));
                let rank = rank.trim_end_matches('*').to_lowercase().replace("dp", "p");
                builder.set_player(colour, name, &rank);
            }
            builder.set("PC", self.field(4));
        }
        builder.set_date(self.field(layout.date));
        if is_usual {
            builder.set("RE", &result(self.field(10)));
        }
        builder.set_size(self.field(layout.size))?;
        let stones = numbers::count(self.field(layout.handicap)).unwrap_or(0);
        let komi =
            numbers::amount(self.field(layout.komi)).filter(|komi| komi.tail.is_empty() && !komi.in_stones);
        let komi = komi.ok_or_else(|| line_error(self.lines[layout.komi], "is no komi"))?.value;
        // An even game's half point is left unwritten.
        let lacks_half = stones == 0 && komi.fract() == 0.0;
        builder.set_korean_komi(if lacks_half { komi + 0.5_f64.copysign(komi) } else { komi });
        builder.place_handicap(stones)
    }
}

/// From a sentence such as `White wins by 2.5!`. One in other words is kept as it is.
fn result(sentence: &str) -> String {
    let lower = sentence.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let winner = match (says(&["black win", "white los"]), says(&["white win", "black los"])) {
        (true, false) => 'B',
        (false, true) => 'W',
        _ => return sentence.to_owned(),
    };
    let margin = lower.split([' ', '!']).find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    let margin = margin.and_then(numbers::amount).map(|margin| margin.value.to_string()).unwrap_or_default();
    let how = [("resign", "R"), ("time", "T")].into_iter().find(|(word, _)| says(&[word]));
    format!("{winner}+{}", how.map_or(&*margin, |(_, how)| how))
}

/// `PM`, the number in base 26, the colour, the point from `B` at the top left, and the point again in reverse.
fn stone(line: &str) -> IResult<&str, (u32, Colour, ColumnRow, ColumnRow)> {
    let letter = || letter.map(|letter| i32::from(letter - b'A'));
    let number = (letter(), letter()).map(|(high, low)| (26 * high + low) as u32);
    let place = (letter(), letter()).map(|(column, row)| (column - 1, row - 1));
    let again = (letter(), letter()).map(|(row, column)| (column - 1, row - 1));
    all_consuming(preceded(tag_no_case("PM"), (number, colour, place, again))).parse(line)
}

pub fn is_ngf(opening: &str) -> bool {
    let has_move =
        lines(opening).take(MAX_HEADER_LINES).any(|(_, line)| line.starts_with("PM") && stone(line).is_ok());
    // A game with no moves has only its header to tell it from other text.
    has_move
        || NgfHeader::find(opening)
            .is_some_and(|header| ["9", "13", "19"].contains(&header.field(header.layout.size)))
}

pub fn read(text: &str) -> Result<Tree, String> {
    let header =
        NgfHeader::find(text).ok_or("the header lacks its size, handicap, komi or number of moves")?;
    let mut builder = TreeBuilder::new();
    header.describe(&mut builder)?;
    let (header_end, _) = header.lines[header.layout.count];
    for line in lines(text).skip(header_end).filter(|(_, line)| !line.is_empty()) {
        match stone(line.1) {
            Ok((_, (number, colour, place, again))) => {
                if place != again {
                    builder
                        .warn(line_error(line, "names two different points, of which the first was taken"));
                }
                let beyond = builder.size as i32;
                let is_pass = place == (-1, -1) || place == (beyond, beyond);
                builder.play(line, number, Some(colour), (!is_pass).then_some(place))?;
            }
            Err(_) if line.1.starts_with("PM") => return Err(line_error(line, "is no move")),
            // The older layout ends with a commentary.
            Err(_)
                if !header.layout.prefix.is_empty()
                    && ["GI", "ID"].iter().any(|mark| line.1.starts_with(mark)) => {}
            Err(_) => builder.skip(line),
        }
    }
    Ok(builder.finish(header.field(header.layout.count).parse().ok()))
}
