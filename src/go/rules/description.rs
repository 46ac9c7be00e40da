//! The rules in force, told to a newcomer. Each sentence describes one rule, so it is true in any combination.

use super::{Colour, Family, Goal, Key, MARKER_RANGE, Rules, Series, Start};
use crate::go::topology::{Shape, Topology};

/// Sentences on one topic.
struct Paragraph<'a> {
    rules: &'a Rules,
    /// Black's handicap stones.
    handicap: u32,
    sentences: Vec<String>,
}

impl Paragraph<'_> {
    fn say(&mut self, sentence: impl Into<String>) -> &mut Self {
        self.sentences.push(sentence.into());
        self
    }

    fn say_if(&mut self, holds: bool, sentence: impl Into<String>) -> &mut Self {
        if holds { self.say(sentence) } else { self }
    }

    /// What a key's value means.
    fn tell(&mut self, key: &str) -> &mut Self {
        let meaning = Key::named(key).ok().and_then(|key| key.meaning(self.rules));
        self.say(meaning.expect("a key with listed values"))
    }

    fn tell_if(&mut self, holds: bool, key: &str) -> &mut Self {
        if holds { self.tell(key) } else { self }
    }

    /// The same for each of these keys, unless it has its first value, which needs no mention.
    fn tell_unusual(&mut self, keys: &[&str]) -> &mut Self {
        for &name in keys {
            let is_unusual = Key::named(name).is_ok_and(|key| key.value(self.rules) != key.words[0]);
            self.tell_if(is_unusual, name);
        }
        self
    }
}

fn counted(count: impl Into<f64>, thing: &str) -> String {
    let count = count.into();
    format!("{count} {thing}{}", if count == 1.0 { "" } else { "s" })
}

/// `a, b and c`.
fn listed(items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

impl Rules {
    /// Paragraphs with their headings: the board, how to move, what is captured, how it ends and who wins.
    /// `handicap` is the number of stones that Black starts with.
    pub fn describe(&self, handicap: u32) -> Vec<(&'static str, String)> {
        type Topic = fn(&Rules, &mut Paragraph);
        let topics: [(&str, Topic); 6] = [
            ("Board", Self::tell_board),
            ("Moving", Self::tell_turns),
            ("Capturing", Self::tell_captures),
            ("Repetition", Self::tell_repetition),
            ("The end", Self::tell_end),
            ("Winning", Self::tell_goal),
        ];
        let write = |(heading, topic): (&'static str, Topic)| {
            let mut paragraph = Paragraph { rules: self, handicap, sentences: Vec::new() };
            topic(self, &mut paragraph);
            (!paragraph.sentences.is_empty()).then(|| (heading, paragraph.sentences.join(" ")))
        };
        topics.into_iter().filter_map(write).collect()
    }

    fn tell_board(&self, text: &mut Paragraph) {
        let (points, handicap) = (self.board.points(), text.handicap);
        text.say(match self.board {
            Shape::Square { width: 1, .. } | Shape::Square { height: 1, .. } => format!("A line of {points} points."),
            Shape::Square { width, height } => format!("A grid of {width} by {height} points."),
            Shape::Torus { width, height } => format!(
                "A torus of {width} by {height} points: the left side is joined to the right, and the top to the bottom."
            ),
            Shape::Cylinder { width, height } => {
                format!("A cylinder of {width} by {height} points: the left side is joined to the right.")
            }
            Shape::Hex { .. } => format!("A hexagon of {points} points, each with up to six neighbours."),
            Shape::Honeycomb { .. } => format!("A honeycomb of {points} points, each with up to three neighbours."),
            Shape::Medusa { .. } => format!("A hexagon of {points} points, round dark holes where nothing can stand."),
            Shape::Cube { side } => format!(
                "A cube of {side} layers, drawn side by side. A point also neighbours the same point of the layers beside its own."
            ),
            Shape::Graph(_) => format!("A graph of {points} points. Those that a line joins are neighbours."),
        })
        .say_if(handicap > 0, format!("Black starts with {}.", counted(handicap, "handicap stone")));
        if self.setup != Start::Empty {
            let stones = self.setup.stones(&Topology::new(&self.board)).unwrap_or_default();
            let piece = if self.traits().encloses { "dot" } else { "stone" };
            let share = |&colour: &Colour| {
                let own = stones.iter().filter(|stone| stone.1 == colour).count() as u32;
                (own > 0).then(|| counted(own, &format!("{colour} {piece}")))
            };
            let cross = if self.setup == Start::Cross { ", crosswise in the middle" } else { "" };
            text.say(format!("It starts with {}{cross}.", listed(self.colours().iter().filter_map(share))));
        }
    }

    fn tell_series(&self, text: &mut Paragraph) {
        let first = self.stones_allowed(1, self.board.points());
        text.say(format!("The first turn allows {}.", counted(first, "stone")));
        let turns = |from: u32, count: usize| {
            listed((from..).take(count).map(|turn| self.series.stones(turn).to_string()))
        };
        text.say(match self.series {
            Series::Growing { step: 1 } => {
                "Each turn allows one stone more: two in the second, three in the third, and so on."
                    .to_owned()
            }
            Series::Growing { step } => {
                format!("The next allow {}, and so on, each {step} more.", turns(2, 3))
            }
            Series::ThueMorse => {
                format!(
                    "The next allow {}, and so on by the Thue-Morse sequence, which never repeats.",
                    turns(2, 10)
                )
            }
            Series::Repeating(pattern) => {
                let opening = pattern.opening().len().saturating_sub(1);
                let (once, later) = match opening {
                    0 => (String::new(), "later"),
                    1 => (format!("The second allows {}. ", turns(2, 1)), "further"),
                    _ => (format!("The next allow {}. ", turns(2, opening)), "further"),
                };
                match *pattern.cycle() {
                    [stones] => format!("{once}Every {later} turn allows {}.", counted(stones, "stone")),
                    ref cycle => {
                        format!(
                            "{once}The {later} turns allow {}, over and over.",
                            turns(2 + opening as u32, cycle.len())
                        )
                    }
                }
            }
        });
    }

    fn tell_turns(&self, text: &mut Paragraph) {
        let (traits, is_series) = (self.traits(), self.has_long_turns());
        let first = if text.handicap > 0 { self.first_after_handicap() } else { self.first };
        text.tell("players").say(if first == Colour::Black {
            "Black moves first."
        } else {
            "White moves first."
        });
        if traits.jumps {
            text.say("In a turn you may place one stone on an empty point, and then make any number of jumps.")
                .say("A stone jumps in a straight line over your own stones, to the first point beyond them, which must be empty.")
                .say("Each chain may jump once a turn. Then end the turn.");
        } else if self.paired {
            text.tell("paired");
        } else if is_series {
            self.tell_series(text);
            text.say("The stones go on empty points one by one, and each must be legal by itself.")
                .tell_unusual(&["link", "separate_groups", "atari_stop"])
                .say_if(self.pass && self.link.offsets().is_empty(), "You may end a turn early.");
        } else {
            let piece = if traits.encloses { "dot" } else { "stone" };
            text.say(format!("In a turn you place one {piece} on an empty point."));
        }
        if self.daggers > 0 {
            text.say(format!("Black has {}: a turn of two stones at once.", counted(self.daggers, "dagger")))
                .tell_unusual(&["blunt"]);
        }
        let mirror = "You may not mirror your opponent through the centre ten times in a row.";
        text.tell_unusual(&["reach"])
            .say_if(traits.needs_anchors, mirror)
            .tell("pass")
            .tell_unusual(&["pie"]);
    }

    fn tell_captures(&self, text: &mut Paragraph) {
        const CHAINS: &str = "Neighbouring stones of one colour make a chain, and the empty points beside it are its liberties.";
        match self.family() {
            Family::Go if self.capture.takes_both_colours() && !self.suicide => text
                .say(CHAINS)
                .tell("capture")
                .say("You may give up your own chain only by a play that captures."),
            Family::Go => text.say(CHAINS).tell("capture").tell_if(self.traits().ataris_matter, "suicide"),
            Family::Anchor => text.say("Neighbouring stones of one colour make a chain.").tell("capture"),
            Family::Medusa => text.say(CHAINS).say(
                "A chain that is left with no liberty changes colour and stays: first the enemy's, and then your own if it still has none.",
            ),
            Family::Paper => text
                .say(CHAINS)
                .say("A chain that is left with no liberty is marked and stays: first the enemy's, and then your own if it still has none.")
                .say("Its points can never be played again, and a chain that touches a marked stone is safe for ever."),
            Family::Dots => text
                .say("Close a loop of your dots, by straight or diagonal steps, round at least one enemy dot, and all inside is yours. Nobody can play there again.")
                .say("An empty loop stays open, and a dot played into it is lost unless it closes a loop itself.")
                .say("Dots on the edge are safe. Enclose an enemy loop, and your own dots in it are freed."),
        }
        .tell_unusual(&["rosettes"]);
    }

    fn tell_repetition(&self, text: &mut Paragraph) {
        let Self { ko, cycle, .. } = self;
        if self.traits().reuses_points && self.traits().takes_stones {
            text.tell("ko")
                .tell_unusual(&["recapture"])
                .tell_if(cycle.ends_the_game() && !ko.is_superko(), "cycle");
        }
    }

    fn tell_end(&self, text: &mut Paragraph) {
        let (traits, passes) = (self.traits(), self.passes_to_end());
        if traits.wins_by_connection || traits.wins_by_capture {
            text.say("The game ends as soon as somebody has won.");
        }
        let also = if text.sentences.is_empty() { "The game" } else { "It also" };
        text.say(match passes {
            _ if !self.pass => format!("{also} ends when the player to move has no legal play."),
            1 => format!("{also} ends at the first pass."),
            _ => format!("{also} ends after {passes} passes in a row."),
        })
        .say_if(self.pass && self.has_long_turns(), "Only a turn in which nothing is played is a pass.");
        if traits.needs_anchors {
            text.say("Then every chain is removed that is no anchor.").say(
                "An anchor touches at least two sides, unless those are just the two that meet at a corner of the opponent's colour.",
            );
        } else if traits.has_lead && self.pass {
            let could_lift = traits.ataris_matter && traits.counts_regions;
            text.tell_if(traits.lifts_dead_stones || could_lift, "dead_stones");
        }
    }

    fn tell_goal(&self, text: &mut Paragraph) {
        let stuck = if self.pass {
            "If passes end the game, the player whose turn it then is loses."
        } else {
            "A player with no legal play loses."
        };
        match self.goal {
            Goal::Count => self.tell_count(text),
            Goal::OppositeSides | Goal::ThreeSides => text.tell("goal").say(stuck),
            Goal::LastPlay | Goal::KillAll => text.tell("goal"),
            Goal::Captures => {
                text.say(match self.captures_to_win {
                    1 => "The first to capture a stone wins.".to_owned(),
                    stones => format!("The first to capture {stones} stones in all wins."),
                });
                if self.traits().is_counted {
                    self.tell_count(text.say("Failing that, there is a count."))
                } else {
                    text.say(stuck)
                }
            }
        };
    }

    fn tell_count<'a, 'b>(&self, text: &'a mut Paragraph<'b>) -> &'a mut Paragraph<'b> {
        let traits = self.traits();
        text.say("The most points win.");
        if traits.encloses {
            text.say("You score the enemy dots that you have enclosed.");
        } else if !traits.counts_regions && !traits.counts_prisoners {
            text.say("You score your stones on the board. Empty points count for nobody.");
        } else if traits.counts_prisoners && !traits.scores_territory {
            text.say("You score the empty points that only your stones surround, and the enemy stones that were removed.");
        } else {
            text.tell("scoring")
                .say_if(traits.marks_stones, "A marked stone counts as one of the other colour's.");
        }
        text.tell_unusual(&["tax", "button", "bonus"])
            .tell_if(self.pass_stones && self.scoring.is_territory(), "pass_stones");
        let (favoured, size) = (if self.komi > 0.0 { "White" } else { "Black" }, self.komi.abs());
        if traits.jumps {
            text.say(match size {
                0.0 => "A marker starts in the middle.".to_owned(),
                _ => format!("A marker starts {} towards {favoured}.", counted(size, "step")),
            })
            .say(format!(
                "Each turn in which you place no stone moves it a step your way, up to {MARKER_RANGE}, and its steps are points for the player whom it favours."
            ));
        } else {
            let komi = if self.komi > 0.0 { "gets" } else { "gives up" };
            text.say_if(size > 0.0, format!("White {komi} a komi of {}.", counted(size, "point")));
        }
        let may_tie = self.komi.fract() == 0.0 && !self.button || self.players > 2;
        text.tell_unusual(&["handicap_bonus"]).tell_if(may_tie, "tie")
    }
}

#[cfg(test)]
mod tests {
    use super::super::{KEYS, PRESETS};
    use super::*;

    fn told(rules: &str) -> String {
        let paragraphs = rules.parse::<Rules>().unwrap().describe(0);
        paragraphs.into_iter().map(|(_, text)| text + "\n").collect()
    }

    #[test]
    fn the_text_follows_the_rules_in_force() {
        for (rules, said, unsaid) in [
            ("gonnect", &["two opposite sides", "Nobody may pass", "swapping"][..], &["score", "agree"][..]),
            (
                "gonnect pie=false pass=true goal=none",
                &["may pass", "2 passes", "You score"],
                &["opposite", "Nobody", "swap"],
            ),
            ("chinese board=torus:9 ko=simple", &["torus", "simple ko", "7.5 points"], &["superko", "draw"]),
            ("progressive_atari", &["three in the third", "in atari, ends your turn"], &["knight"]),
            ("keima", &["first turn allows 2 stones", "knight", "is alive"], &["early", "agree"]),
            ("killall", &["allows 4 stones", "any white stone"], &["You score"]),
            ("simultaneous", &["only by a play that captures"], &["may not leave"]),
            ("go series=1212", &["allows 1 stone.", "allow 2 and 1, over and over"], &[]),
            ("go series=2", &["first turn allows 2 stones", "Every later turn allows 2"], &[]),
            ("go series=13(2)", &["The second allows 3. Every further turn allows 2 stones."], &[]),
            ("go series=thue_morse", &["2, 1, 1, 2, 2, 2, 1, 1, 2 and 1, and so on"], &[]),
            ("dots setup=cross", &["2 black dots and 2 white dots, crosswise"], &["stone"]),
            ("sunjang", &["9 black stones and 8 white", "White moves first", "walls"], &["your prisoners"]),
            ("rosette", &["three neighbours", "all six points"], &[]),
            (
                "medusa",
                &["jumps", "changes colour", "3 steps towards White", "rosette"],
                &["removes", "komi"],
            ),
            ("dots", &["loop", "no legal play", "enemy dots"], &["libert", "ko rule", "stone"]),
            ("anchor", &["anchor touches", "were removed", "mirror"], &["superko", "agree"]),
            ("alak", &["line of 11", "count for nobody", "a draw"], &["leave your own"]),
            ("atari captures_to_win=5 pass=true", &["5 stones in all", "there is a count"], &["loses"]),
        ] {
            let text = told(rules);
            assert!(said.iter().all(|words| text.contains(words)), "{rules}: {text}");
            assert!(!unsaid.iter().any(|words| text.contains(words)), "{rules}: {text}");
        }
    }

    #[test]
    fn the_text_follows_a_handicap() {
        for (rules, first) in [("chinese", "White moves first"), ("killall", "Black moves first")] {
            let text = format!("{:?}", rules.parse::<Rules>().unwrap().describe(3));
            assert!(text.contains("3 handicap stones") && text.contains(first), "{text}");
            assert_eq!(text.matches("moves first").count(), 1);
        }
    }

    #[test]
    fn every_value_is_explained_and_changes_the_text_of_some_game() {
        for key in KEYS {
            assert_eq!(key.words.len(), key.meanings.len(), "{}", key.name);
            for (a, b) in key.words.iter().zip(key.words.iter().skip(1)) {
                let games = PRESETS.iter().map(|preset| preset.name).chain(["aga scoring=territory"]);
                let differs = |game| {
                    let [a, b] =
                        [a, b].map(|word| format!("{game} {}={word}", key.name).parse::<Rules>().ok());
                    a.zip(b).is_some_and(|(a, b)| a.describe(0) != b.describe(0))
                };
                assert!(games.into_iter().any(differs), "{}: {a} and {b}", key.name);
            }
        }
    }
}
