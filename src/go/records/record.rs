//! From a tree's main line to a game.

use std::collections::BTreeMap;

use super::game_info::GameInfo;
use super::points::{SETUPS, read_action, read_points};
use super::tree::{NodeId, SgfNode, Tree};
use super::{GivenRules, SgfError, dots, lost_moves, quoted};
use crate::go::game::{Action, Game, Illegal, Setup, fixed_handicap};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::{Point, Topology};

/// The most points that one game may set, with every rectangle spelled out.
pub const MAX_SETUP_POINTS: usize = 2_000_000;

/// A record's main line, replayed.
#[derive(Clone, Debug)]
pub struct Record {
    pub game: Game,
    /// The node of each of the game's events.
    pub nodes: Vec<NodeId>,
    /// `RE`, as written.
    pub result: Option<String>,
    /// The moves that break the rules. They were played all the same.
    pub illegal: Vec<IllegalMove>,
    /// What else was odd about the record.
    pub warnings: Vec<String>,
}

/// A move that a record holds against its own rules.
#[derive(Clone, Copy, Debug)]
pub struct IllegalMove {
    /// From 1, passes included.
    pub number: usize,
    pub colour: Colour,
    pub action: Action,
    pub cause: Illegal,
}

impl IllegalMove {
    /// `move 7 (black A1) is illegal: ...`, given the game of its record.
    pub fn describe(&self, game: &Game) -> String {
        let Self { number, colour, action, cause } = *self;
        let action = action.name(game.topology());
        format!("move {number} ({colour} {action}) is illegal: {}", game.explain(cause))
    }
}

/// What setup properties ask for.
#[derive(Default)]
pub struct SetupEdit {
    pub changes: BTreeMap<Point, Option<Colour>>,
    pub to_move: Option<Colour>,
}

impl SetupEdit {
    /// Adds a node's setup properties, and takes the points that they name out of `allowance`.
    pub fn add(
        &mut self,
        node: &SgfNode,
        topology: &Topology,
        allowance: &mut usize,
    ) -> Result<(), SgfError> {
        for (name, stone) in SETUPS {
            for value in node.values(name) {
                let points =
                    read_points(topology, &value).ok_or_else(|| SgfError::Value(quoted(name, &value)))?;
                *allowance = allowance.checked_sub(points.len()).ok_or(SgfError::TooMuchSetup)?;
                self.changes.extend(points.into_iter().map(|point| (point, stone)));
            }
        }
        for value in node.values("PL").filter(|value| !value.trim().is_empty()) {
            let colour = match value.trim() {
                "1" => Some(Colour::Black),
                "2" => Some(Colour::White),
                name => Colour::parse(name),
            };
            self.to_move = Some(colour.ok_or_else(|| SgfError::Value(quoted("PL", &value)))?);
        }
        Ok(())
    }
}

impl Record {
    /// Replays the main line, to its end or to just before move `before_move` (counted from 1).
    ///
    /// `fallback` serves where the record names no rules that we know.
    pub fn from_tree(tree: &Tree, fallback: &Rules, before_move: Option<usize>) -> Result<Record, SgfError> {
        Self::with_given_rules(tree, &fallback.clone().into(), before_move)
    }

    /// [`Record::from_tree`], where the user may have overruled some of the record's rules.
    pub fn with_given_rules(
        tree: &Tree,
        given: &GivenRules,
        before_move: Option<usize>,
    ) -> Result<Record, SgfError> {
        let info = GameInfo::of(tree);
        let mut warnings = tree.warnings.clone();
        let mut game = Game::new(info.rules(given, &mut warnings)?)?;
        let topology = game.topology().clone();
        let line: Vec<NodeId> = tree.main_line().collect();
        let movers: Vec<Colour> =
            line.iter().flat_map(|&node| tree[node].moves()).map(|(colour, _)| colour).collect();
        let first_move =
            line.iter().position(|&node| tree[node].moves().next().is_some()).unwrap_or(line.len());

        warnings.extend(lost_moves::lost_move(tree, &game));

        let mut allowance = MAX_SETUP_POINTS;
        let mut start = SetupEdit::default();
        for &node in line.iter().take(first_move + 1) {
            start.add(&tree[node], &topology, &mut allowance)?;
        }
        game.set_up(setup(&info, &game, start, &movers, &mut warnings)?)?;

        let mut record =
            Record { game, nodes: Vec::new(), result: info.get("RE"), illegal: Vec::new(), warnings };
        let (mut played, is_from_dots) = (0, info.is_from_dots());
        for (at, &node) in line.iter().enumerate().skip(first_move) {
            if at > first_move {
                let mut edit = SetupEdit::default();
                edit.add(&tree[node], &topology, &mut allowance)?;
                record.edit(node, edit, movers.get(played).copied())?;
            }
            for (colour, value) in tree[node].moves() {
                if is_from_dots && dots::is_resignation(&value) {
                    continue;
                }
                played += 1;
                if before_move.is_some_and(|stop| played >= stop) {
                    // In a variant the turn order says who is to move, and at the start the setup does.
                    let to_move = (record.game.is_ordinary() && played > 1).then_some(colour);
                    record.edit(node, SetupEdit { to_move, ..SetupEdit::default() }, None)?;
                    return Ok(record);
                }
                record.play(node, played, colour, &value)?;
                record.illegal.pop_if(|illegal| is_from_dots && dots::is_servers_move(illegal));
            }
        }
        Ok(record)
    }

    fn edit(&mut self, node: NodeId, edit: SetupEdit, next_mover: Option<Colour>) -> Result<(), SgfError> {
        let to_move = self.game.state().to_move();
        if !edit.changes.is_empty() || edit.to_move.is_some_and(|colour| colour != to_move) {
            self.game
                .edit(edit.changes.into_iter().collect(), edit.to_move.or(next_mover).unwrap_or(to_move))?;
            self.nodes.push(node);
        }
        Ok(())
    }

    fn play(&mut self, node: NodeId, number: usize, colour: Colour, value: &str) -> Result<(), SgfError> {
        let refuse = |reason: String| SgfError::Move {
            number,
            text: quoted(&colour.initial().to_string(), value),
            reason,
        };
        let action = read_action(self.game.topology(), value)
            .ok_or_else(|| refuse("the board has no such point".to_owned()))?;
        let broken = self.game.force(colour, action).map_err(|cause| {
            let foreign = self.warnings.iter().find(|warning| warning.starts_with(dots::UNSUPPORTED));
            refuse(foreign.map_or(cause.to_string(), |foreign| format!("{cause}; {foreign}")))
        })?;
        self.illegal.extend(broken.map(|cause| IllegalMove { number, colour, action, cause }));
        self.nodes.push(node);
        Ok(())
    }

    /// The warnings, and the first few illegal moves.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let illegal = self.illegal.iter().take(5).map(|illegal| illegal.describe(&self.game));
        self.warnings.iter().cloned().chain(illegal)
    }

    pub fn log_warnings(&self) {
        self.remarks().for_each(|remark| log::warn!("in the record, {remark}"));
    }
}

/// The starting position, given a `game` at its preset's own start.
fn setup(
    info: &GameInfo,
    game: &Game,
    start: SetupEdit,
    movers: &[Colour],
    warnings: &mut Vec<String>,
) -> Result<Setup, SgfError> {
    let mut setup = game.setup().clone();
    let own_start: BTreeMap<_, _> =
        setup.stones.iter().map(|&(point, colour)| (point, Some(colour))).collect();
    if start.changes != own_start && (info.is_native() || !start.changes.is_empty()) {
        setup.stones = start.changes.into_iter().filter_map(|(point, stone)| Some((point, stone?))).collect();
    }
    let number =
        |name: &str, text: &str| text.trim().parse::<u32>().map_err(|_| SgfError::Value(quoted(name, text)));
    if let Some(text) = info.get("KTURN") {
        setup.turn = number("KTURN", &text)?;
    }
    if let Some(text) = info.get("KCAPS") {
        if text.split(':').count() > setup.prisoners.0.len() {
            return Err(SgfError::Value(quoted("KCAPS", &text)));
        }
        for (taken, count) in setup.prisoners.0.iter_mut().zip(text.split(':')) {
            *taken = number("KCAPS", count)?;
        }
    }

    setup.handicap = info.handicap(game.topology().len(), warnings);
    let has_no_stones = setup.stones.is_empty() && !movers.starts_with(&[Colour::Black; 2]);
    if setup.handicap > 0 && has_no_stones && !info.is_native() {
        // Fox leaves the stones out, and lets White begin.
        let standard = fixed_handicap(game.topology(), setup.handicap as usize);
        match standard.filter(|_| movers.first() != Some(&Colour::Black)) {
            Some(points) => setup.stones = points.into_iter().map(|point| (point, Colour::Black)).collect(),
            None => {
                warnings.push(format!("HA[{}] comes with no stones", std::mem::take(&mut setup.handicap)))
            }
        }
    }
    let first_mover = movers.first().copied().filter(|_| !info.is_native());
    setup.to_move = start.to_move.or(first_mover).unwrap_or(usual_first_mover(&setup, game.rules()));
    if setup.handicap > 0 && !info.is_native() && setup.to_move != game.rules().first {
        // Where the first turn is Black's alone, a record in which White begins has spent it on the handicap.
        setup.turn += u32::from(setup.turn == 1 && game.rules().first_after_handicap() == Colour::Black);
    }
    Ok(setup)
}

/// Who moves first if the record does not say.
pub(super) fn usual_first_mover(setup: &Setup, rules: &Rules) -> Colour {
    if setup.handicap > 0 && !setup.stones.is_empty() { Colour::White } else { rules.first }
}

#[cfg(test)]
mod tests {
    use super::super::load;
    use super::*;

    fn read(text: &str) -> Record {
        load(text.as_bytes(), &"aga".parse().unwrap(), None).unwrap()
    }

    fn stones(record: &Record, colour: Colour) -> String {
        let points = record.game.state().board().stones_of(colour);
        points.map(|point| record.game.topology().name(point)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn rules_size_and_komi_are_read_as_their_writers_mean_them() {
        for (root, rules) in [
            ("", "aga komi=0"),
            ("RU[who knows]KM[6,5]SZ[ 9 ]", "aga board=square:9 komi=6.5"),
            ("RU[New Zealand]KM[7.00]SZ[9:13]", "new_zealand board=square:9x13"),
            ("RU[JP]KM[6目半]", "japanese"),
            ("RU[Japanese (1989)]KM[650]", "japanese"),
            ("RU[Chinese]KM[375]AP[GNU Go:3.8]AP[foxwq]", "chinese"),
            ("RU[Chinese]KM[3.75]", "chinese"),
            ("RU[Chinese]KM[375]AP[kalpa:0.1.0]", "chinese komi=375"),
            ("RU[koSITUATIONALscoreAREAtaxNONEsui1]", "go suicide=true ko=situational"),
            (
                "RU[sui0koSIMPLEscoreTERRITORYfpok0]",
                "go scoring=territory tax=seki ko=simple cycle=no_result",
            ),
            ("RU[hexgo]SZ[19]", "hexgo"),
            ("RU[gonnect]", "gonnect"),
            ("RU[toroidal]SZ[5]", "toroidal board=torus:5"),
            ("RU[bga komi=1 board=line:5]", "bga board=line:5 komi=1"),
            ("GM[1];SZ[9]KM[7.5]", "aga board=square:9"),
            ("GM[q5go-1]TO[3]SZ[7]KM[7.5]", "aga board=torus:7"),
            ("GM[q5go-1]TO[1]SZ[7:5]RU[Japanese]KM[6.5]", "japanese board=cylinder:7x5"),
            ("GM[q5go-1]TO[2]SZ[7:5]KM[7.5]", "aga board=cylinder:5x7"),
            ("GM[1]TO[3]KM[7.5]", "aga"),
            ("GM[40]", "dots"),
            ("GM[40]SZ[20]RU[russian]KM[0.5]", "dots board=square:20 komi=0.5"),
            ("GM[40]SZ[39:32]RU[Punish=0,Pass=1]", "dots pass=true"),
        ] {
            assert_eq!(read(&format!("(;{root})")).game.rules().to_string(), rules, "{root}");
        }
    }

    #[test]
    fn what_is_assumed_is_said() {
        for (root, rules, warning) in [
            ("KM[6½]", "aga komi=6.5", "KM[6½] was read as a komi of 6.5"),
            ("KM[3又3/4子]", "aga", "two points to a stone"),
            ("KM[6.5 or so]", "aga komi=6.5", "`or so` is not understood"),
            ("KM[lots]", "aga komi=0", "not a number"),
            ("KM[6.5];B[aa]KM[0]", "aga komi=6.5", "a later KM[0] ignored"),
            ("KO[3.75]", "aga", "KO[3.75] was read as a komi of 7.5"),
            ("KM[0]HA[0]RU[Japanese]AP[GNU Go:3.8]AP[foxwq]", "japanese", "Fox"),
            ("KM[0]HA[0]RU[Chinese]AP[YuanYu]", "chinese", "Fox"),
            ("KM[450]", "aga komi=4.5", "hundredths"),
            ("KM[-150]AP[foxwq]", "aga komi=-1.5", "hundredths"),
            ("KM[25]AP[foxwq]", "aga komi=0.5", "hundredths of a stone"),
            ("PC[IGS:  igs.example 6969]KM[6.500000]", "japanese", "Pandanet"),
            ("RU[Ing (1991)]KM[8]", "ing", "only the start of RU[Ing (1991)]"),
            ("RU[koPOSITIONALscoreAREAsui0new1]", "go", "only the start"),
            ("RU[Japanese]KRU[cgos]KM[6.5]", "japanese", "KRU[cgos] was ignored"),
            ("RU[go board=5]SZ[9]", "go board=square:5", "SZ was ignored"),
            ("SZ[9][13]KM[7.5]", "aga board=square:9", "a later SZ[13]"),
            ("HA[two or three]KM[7.5]", "aga", "no number of stones"),
            ("HA[２子]KM[7.5];W[aa]", "aga", "was read as 2"),
            ("GM[40]RU[Holes=1,MustSurr=0,AddTurn=1]", "dots", "has no RU[MustSurr=0,AddTurn=1]"),
            ("KM[7.5];B[aa];X[bb];B[cc]", "aga", "X[bb]"),
            ("KM[7.5];B[aa]TW[bb];B[cc]", "aga", "TW[bb]"),
            ("KM[7.5];B[aa]TB[bb];B[cc]", "aga", "TB[bb]"),
            ("KM[7.5];tB[bb];B[cc]", "aga", "TB[bb]"),
            ("KM[7.5]XB[bb];B[cc]", "aga", "XB[bb]"),
        ] {
            let record = read(&format!("(;{root})"));
            assert_eq!(record.game.rules().to_string(), rules, "{root}");
            assert!(record.warnings.concat().contains(warning), "{root}: {:?}", record.warnings);
        }
    }

    #[test]
    fn what_is_plain_gets_no_warning() {
        for (root, komi) in [
            ("KM[7.50]HA[0]SZ[19]RU[Chinese];B[aa]KO[];W[bb]C[gg]", 7.5),
            ("KM[0]HA[1]AP[foxwq]", 0.0),
            ("KM[0]HA[0]PB[ed]PW[al];B[aa]", 0.0),
            ("KM[200]PC[IGS: 1]RU[AGA]", 200.0),
            (";B[aa];W[bb]KM[-3]TB[cc]TW[]", -3.0),
        ] {
            let record = read(&format!("(;{root})"));
            assert_eq!((record.game.rules().komi, record.warnings), (komi, vec![]), "{root}");
        }
    }

    #[test]
    fn stones_touch_across_the_sides_that_q5go_joins() {
        let black =
            |sides, moves| stones(&read(&format!("(;GM[q5go-1]SZ[7:5]TO[{sides}]{moves})")), Colour::Black);
        let corner = ";B[aa];W[ba];B[dc];W[ab]";
        assert_eq!([0, 1, 3].map(|sides| black(sides, corner)), ["D3", "A5 D3", "A5 D3"]);
        assert_eq!(black(1, "AB[aa]AW[ba][ab];W[ga]"), "");
        assert_eq!(black(2, "AB[aa][fb:gb]AW[ba][ab];W[ae]"), "B2 B1");
    }

    #[test]
    fn a_dots_servers_loops_opening_and_ending_are_read_without_complaint() {
        let root = "GM[40]SZ[39:32]RU[Punish=0,Holes=1,AddTurn=0,MustSurr=1,MinArea=1,Pass=0,Stop=1]";
        for ending in ["", ";W[]", ";W[resign]", ";B[Aa][Ab]"] {
            let record =
                read(&format!("(;{root};B[sp];W[tp];W[sq];B[tq];B[to];W[kk];B[up.uptqsptoup]{ending})"));
            assert_eq!(record.game.state().result(&[]).as_deref(), Some("B+1"), "{ending}");
            assert_eq!(record.remarks().collect::<Vec<_>>(), [""; 0], "{ending}");
        }
    }

    #[test]
    fn keys_that_are_given_overrule_the_record_and_a_name_does_not() {
        for (given, root, rules) in [
            ("aga", "RU[Japanese]KM[0]", "japanese komi=0"),
            ("aga", "KM[3]", "aga komi=3"),
            ("japanese komi=6.5", "RU[Japanese]KM[0]", "japanese"),
            ("komi=7.5", "RU[Japanese]KM[0]", "japanese komi=7.5"),
            ("aga komi=2", "", "aga komi=2"),
            ("aga suicide=true", "RU[Chinese]KM[7.5]", "chinese suicide=true"),
            ("board=torus:9", "SZ[7]KM[7.5]", "chinese board=torus:7"),
            ("board=9", "KM[7.5]", "chinese board=square:9"),
            ("suicide=true", "GM[40]", "the rules given do not fit the record"),
        ] {
            let tree = super::super::Collection::first(format!("(;{root})").as_bytes()).unwrap();
            match Record::with_given_rules(&tree, &given.parse().unwrap(), None) {
                Ok(record) => assert_eq!(record.game.rules().to_string(), rules, "{given}"),
                Err(error) => assert!(error.to_string().starts_with(rules), "{given}: {error}"),
            }
        }
    }

    #[test]
    fn a_margin_in_stones_is_worth_twice_as_many_points() {
        for (root, margin) in [
            ("RE[W+2.50]", Some(-2.5)),
            ("RE[b+3 points]", Some(3.0)),
            ("RE[Draw]", Some(0.0)),
            ("RE[W+1.25]KM[7.5]", Some(-2.5)),
            ("RE[B+1又3/4子]", Some(3.5)),
            ("RE[B+1.25]KM[0.75]", Some(1.25)),
            ("RE[B+3.5]AP[foxwq]RU[Chinese]KM[0]HA[1]", Some(7.0)),
            ("RE[B+3.5]AP[foxwq]RU[Chinese]KM[375]", Some(3.5)),
            ("RE[B+3]AP[foxwq]RU[Japanese]KM[0]HA[1]", Some(3.0)),
            ("RE[W+0.0]", None),
            ("RE[W+Resign]", None),
            ("RE[B+]", None),
        ] {
            let text = format!("(;{root})");
            let tree = super::super::Collection::first(text.as_bytes()).unwrap();
            let found = GameInfo::of(&tree).margin(read(&text).game.rules(), &mut Vec::new());
            assert_eq!(found, margin, "{root}");
        }
    }

    #[test]
    fn a_plain_record_is_not_forced_onto_a_hex_board() {
        let record = load(b"(;SZ[9];B[aa])", &"hexgo".parse().unwrap(), None).unwrap();
        assert_eq!(record.game.rules().to_string(), "chinese board=square:9 komi=0");
    }

    #[test]
    fn handicap_arrives_in_four_ways_and_needs_stones() {
        for (text, handicap, black) in [
            ("HA[2]AB[cg][gc];W[ee]", 2, "G7 C3"),
            ("HA[2];AB[cg][gc];W[ee]", 2, "G7 C3"),
            ("HA[2];B[cg];B[gc];W[ee]", 2, "G7 C3"),
            ("HA[2];W[ee]", 2, "G7 C3"),
            ("AB[cg][gc];W[ee]", 0, "G7 C3"),
            ("HA[2];B[cg];W[ee]", 0, "C3"),
        ] {
            let record = read(&format!("(;SZ[9]{text})"));
            assert_eq!(record.game.state().handicap(), handicap, "{text}");
            assert_eq!(stones(&record, Colour::Black), black, "{text}");
        }
    }

    #[test]
    fn passes_rectangles_and_capitals_are_read_for_the_size_of_the_board() {
        let record = read("(;SZ[9]AB[bb:aa];W[tt];B[jj];W[];B[PASS];W[];B[EE])");
        assert_eq!(stones(&record, Colour::Black), "A9 B9 A8 B8 E5");
        assert_eq!(stones(&read("(;SZ[27];B[tt];B[Aa])"), Colour::Black), "AB27 U8");
    }

    #[test]
    fn the_next_recorded_move_says_who_is_to_play() {
        let text = b"(;SZ[9]AB[ii];W[aa];W[bb];B[cc];PL[B])";
        let stop_before =
            |number| load(text, &Rules::default(), Some(number)).unwrap().game.state().to_move().initial();
        assert_eq!([1, 2, 3, 4].map(stop_before), ['W', 'W', 'B', 'B']);
    }

    #[test]
    fn an_illegal_move_is_followed_and_reported() {
        let record = read("(;SZ[2]RU[Chinese]RE[Void];B[ab];W[ba];B[bb];W[aa];B[ab];W[bb];B[ab])");
        let described: Vec<_> = record.illegal.iter().map(|illegal| illegal.describe(&record.game)).collect();
        let expected = "move 7 (black A1) is illegal: positional superko forbids repeating the position after move 1 (black A1)";
        assert_eq!(described, [expected]);
        assert_eq!((&*stones(&record, Colour::Black), record.result.as_deref()), ("A1", Some("Void")));
    }

    #[test]
    fn what_has_no_meaning_is_refused_with_its_cause() {
        for (text, cause) in [
            ("SZ[9];B[aa];W[aa]", "move 2, W[aa]: the point is occupied"),
            ("SZ[9];B[ak]", "move 1, B[ak]: the board has no such point"),
            ("SZ[9];R[aa]", "red does not play"),
            ("SZ[9]AB[aa:zz]", "AB[aa:zz]"),
            ("SZ[53]", "SZ[53]"),
            ("GM[2]", "not Go"),
            ("GM[40]RU[MustSurr=0];B[aa];W[aa]", "occupied; kalpa's Dots has no RU[MustSurr=0]"),
            ("GM[q5go-1]TO[4]", "TO[4]"),
            ("GM[q5go-2]", "GM[q5go-2]"),
            ("RU[go board=graph:Cargo.toml]", "a graph file cannot be named here"),
            ("RU[go ko=supper]", "no value for ko"),
            (&format!("SZ[52]{}", "AB[aa:ZZ]".repeat(800)), "sets more than"),
        ] {
            let error =
                load(format!("(;{text})").as_bytes(), &Rules::default(), None).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
