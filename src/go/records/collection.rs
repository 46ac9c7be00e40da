//! Finding the games in a file, whatever its format.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::grammar::{self, ParsedGame, SyntaxError};
use super::property_names::after_blank;
use super::tree::Tree;
use super::warnings::{Fidelity, SyntaxWarning};
use super::{SgfError, encoding, servers};

/// How far past the damage in a misread game to look for evidence of its encoding, in bytes.
const LOOK_AHEAD: usize = 4096;

/// The games of a file, read one at a time. Text before and between them is skipped.
///
/// There is always a first item, if only an error, and an error is the last item.
pub struct Collection<'a> {
    bytes: Cow<'a, [u8]>,
    /// Where the next game is looked for; `None` after an error.
    offset: Option<usize>,
    /// The line of that offset.
    line: usize,
    /// A game has lacked its `)`, so the start of one game is now taken as the end of the last.
    lacks_closings: bool,
}

impl<'a> Collection<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let bytes = match encoding::wide(bytes) {
            Some(encoding) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
            None => Cow::Borrowed(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)),
        };
        Collection { bytes, offset: Some(0), line: 1, lacks_closings: false }
    }

    /// The first game of a file.
    pub fn first(bytes: &[u8]) -> Result<Tree, SgfError> {
        Collection::new(bytes).next().unwrap_or(Err(SgfError::NoGame))
    }

    /// Like `next`, but goes on after an error. That comes with the text up to the next game's first node, or with all
    /// the rest if it `is_last`.
    pub fn next_or_damaged(&mut self, is_last: bool) -> Option<Result<Tree, (SgfError, String)>> {
        let offset = self.offset?;
        Some(self.next()?.map_err(|error| {
            let text = &self.bytes[offset..];
            let is_root = |&at: &usize| text[at] == b'(' && grammar::has_root(&text[at..]);
            let end = find_game(text, offset == 0).filter(|_| !is_last);
            let end = end.and_then(|start| (start + 1..text.len()).find(is_root));
            let damaged = &text[..end.unwrap_or(text.len())];
            (self.offset, self.line) = (end.map(|end| offset + end), self.line + line_ends(damaged));
            let decoded = encoding::of(damaged, b"CA[", b"]").decode_without_bom_handling(damaged).0;
            (error, decoded.into_owned())
        }))
    }
}

impl Iterator for Collection<'_> {
    type Item = Result<Tree, SgfError>;

    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset.take()?;
        let text = &self.bytes[offset..];
        let start = find_game(text, offset == 0);
        if offset == 0 {
            if let Some(game) = servers::read(text, start.unwrap_or(text.len())) {
                return Some(game);
            }
            if start.is_none() {
                return Some(Err(why_no_game(text)));
            }
        }
        let (before, text) = text.split_at(start?);
        let mut parsed = decode_game(text, self.lacks_closings);
        if parsed.warnings.has(&SyntaxWarning::NeverClosed)
            && !std::mem::replace(&mut self.lacks_closings, true)
        {
            parsed = decode_game(text, true);
        }
        let ParsedGame { length, tree, mut warnings } = parsed;
        let first_line = self.line + line_ends(before);
        let line_at = |offset: usize| first_line + line_ends(&text[..offset]);
        let rest = &text[length..];
        let ends_early = tree.is_ok() && grammar::has_root(text) && variations_follow(rest);
        let mut tree = match if ends_early { Err(SyntaxError::ClosedEarly) } else { tree } {
            Ok(tree) => tree,
            Err(damage) => return Some(Err(SgfError::Damaged { line: line_at(length), damage })),
        };

        let after = &rest[..find_game(rest, false).unwrap_or(rest.len())];
        if offset == 0 && contains_sgf(before) {
            warnings.note(0, SyntaxWarning::Outside);
        }
        if contains_sgf(after) {
            warnings.note(length, SyntaxWarning::Outside);
        } else if matches!(after_blank(after), [b')' | b'[' | b']', ..]) {
            warnings.note(length, SyntaxWarning::LateClose);
        }
        let is_bare = after_blank(before).is_empty() && after_blank(after).is_empty();
        let is_plain = is_bare && std::str::from_utf8(&text[..length]).is_ok();
        tree.fidelity = warnings.fidelity().max(if is_plain { Fidelity::Whole } else { Fidelity::Repaired });
        tree.warnings = warnings.sentences(line_at).collect();
        super::q5go::transpose_cylinder(&mut tree);
        self.line = line_at(length);
        self.offset = Some(offset + before.len() + length);
        Some(Ok(tree))
    }
}

fn line_ends(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

fn find_game(text: &[u8], starts_file: bool) -> Option<usize> {
    let first = after_blank(text);
    if grammar::starts_game(first)
        || (starts_file && first.starts_with(b";") && grammar::continues_game(first))
    {
        return Some(text.len() - first.len());
    }
    let starts_word = |at: usize| at == 0 || !text[at - 1].is_ascii_alphanumeric();
    (0..text.len()).find(|&at| text[at] == b'(' && grammar::starts_game_in_text(&text[at..], starts_word(at)))
}

fn why_no_game(bytes: &[u8]) -> SgfError {
    match bytes.trim_ascii_start() {
        [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] => SgfError::Compressed,
        [b'<', ..] => SgfError::WebPage,
        _ => SgfError::NoGame,
    }
}

/// Whether skipped text has a move, a setup stone, a size or a komi in it.
fn contains_sgf(text: &[u8]) -> bool {
    (0..text.len()).any(|at| {
        matches!(
            text[at..],
            [b'B' | b'W', b'[', b']', ..]
                | [b'B' | b'W', b'[', _, _, b']', ..]
                | [b';', b'B' | b'W' | b'b' | b'w', b'[', ..]
                | [b'S', b'Z', b'[', ..]
                | [b'K', b'M', b'[', ..]
        )
    })
}

/// Whether what follows a game is the rest of it: trees with no first node of their own, and then a `)`.
fn variations_follow(text: &[u8]) -> bool {
    let mut rest = after_blank(text);
    while grammar::starts_game(rest) && !grammar::has_root(rest) {
        let ParsedGame { length, tree: Ok(_), .. } = grammar::game(rest, UTF_8, true) else { break };
        rest = after_blank(&rest[length..]);
        if rest.starts_with(b")") {
            return true;
        }
    }
    false
}

fn decode_game(text: &[u8], stops_at_root: bool) -> ParsedGame {
    let as_utf8 = grammar::game(text, UTF_8, stops_at_root);
    let read = match as_utf8.tree {
        Ok(_) => &text[..as_utf8.length],
        Err(SyntaxError::TooLarge) => return as_utf8,
        Err(_) => &text[..text.len().min(as_utf8.length + LOOK_AHEAD)],
    };
    let encoding = encoding::of(read, b"CA[", b"]");
    if encoding == UTF_8 {
        return as_utf8;
    }
    let parsed = grammar::game(text, encoding, stops_at_root);
    if parsed.tree.is_err() && as_utf8.tree.is_ok() { as_utf8 } else { parsed }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, ISO_2022_JP, SHIFT_JIS};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const CLEAN: &str = "(;SZ[9]C[two\nlines];B[aa]\n(;W[bb])\n(;W[cc];B[]))\n";

    fn rewritten(bytes: impl AsRef<[u8]>) -> String {
        Collection::first(bytes.as_ref()).unwrap().to_string()
    }

    fn error(text: &str) -> String {
        Collection::first(text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn files_as_people_save_them_read_like_clean_ones() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 10] = [
            CLEAN.into(),
            format!("\u{FEFF}{CLEAN}").into(),
            CLEAN.replace('\n', "\r\n").into(),
            CLEAN.replace('\n', "\r").into(),
            CLEAN.to_lowercase().into(),
            CLEAN.replace("SZ", "SiZe").replace(";B", "\u{A0}; Black ").replacen(';', "", 1).into(),
            format!("From: a friend (the old one)\nSubject: I won (; ha\n\n{CLEAN}-- \nbye)\x1A").into(),
            utf16(&format!("\u{FEFF}{CLEAN}"), u16::to_le_bytes),
            utf16(&format!("\u{FEFF}{CLEAN}"), u16::to_be_bytes),
            utf16(CLEAN, u16::to_le_bytes),
        ];
        for form in forms {
            assert_eq!(rewritten(&form), CLEAN, "{}", String::from_utf8_lossy(&form));
        }
    }

    #[test]
    fn a_second_byte_that_looks_like_punctuation_does_not_end_a_value() {
        let names = [
            (SHIFT_JIS, "ゾウの表"),
            (GBK, "黑方乚乗"),
            (encoding_rs::BIG5, "也成功"),
            (ISO_2022_JP, "ぽん"),
        ];
        for (encoding, name) in names {
            let text = format!("(;PB[{name}]SZ[9]CA[{}];B[aa])", encoding.name());
            assert_eq!(rewritten(encoding.encode(&text).0), format!("{text}\n"));
        }
        let escaped_by_bytes = Collection::first(b"(;CA[SJIS]PB[\x95\\\\]SZ[9])").unwrap();
        assert_eq!(escaped_by_bytes.root().get("PB").unwrap(), "表");
        assert!(escaped_by_bytes.root().has("SZ"));
        assert!(Collection::first(b"(;CA[GBK]PB[\xBA\xDA\xB7]SZ[9]KM[7])").unwrap().root().has("SZ"));
    }

    #[test]
    fn each_game_of_a_collection_has_its_own_encoding() {
        let mut bytes = SHIFT_JIS.encode("(;PB[これは日本語の名前の表]SZ[9])").0.into_owned();
        bytes.extend(b"\n(;CA[ISO-8859-1]PB[Andr\xE9])junk");
        bytes.extend("(;CA[gb2312]PB[黑方])".bytes());
        let names: Vec<_> =
            Collection::new(&bytes).map(|tree| tree.unwrap().root().get("PB").unwrap()).collect();
        assert_eq!(names, ["これは日本語の名前の表", "André", "黑方"]);
    }

    #[test]
    fn unescaped_brackets_stay_in_their_comment() {
        assert_eq!(
            rewritten("(;C[ann [3k]: hi];B[aa]C[a [ b];W[bb])"),
            "(;C[ann [3k\\]: hi];B[aa]C[a [ b];W[bb])\n"
        );
    }

    #[test]
    fn a_syntax_fault_is_repaired_with_a_warning() {
        for (text, meant, warning) in [
            ("(;GN[a (b [2])]PB[x];B[aa])", r"(;GN[a (b [2\])]PB[x];B[aa])", "part of the text of GN"),
            ("(;C[(a [1]) or (b [2])];B[aa])", r"(;C[(a [1\]) or (b [2\])];B[aa])", "part of the text"),
            ("(;C[smile :] ok (yes)];B[aa])", r"(;C[smile :\] ok (yes)];B[aa])", "part of the text"),
            (r"(;SO[C:\]SZ[9];B[aa])", r"(;SO[C:\\]SZ[9];B[aa])", "text of SO, which ends there"),
            (r"(;C[a\](;B[aa])(;B[bb]))", "(;C[a\\\\]\n(;B[aa])\n(;B[bb]))", "which ends there"),
            (r"(;B[aa]C[\o/\])", r"(;B[aa]C[\o/\\])", "which ends there"),
            ("(;C[oh;B[aa];W[bb])", "(;C[oh];B[aa];W[bb])", "C lacks its `]`"),
            ("(;PB[annSZ[9];B[aa])", "(;PB[ann]SZ[9];B[aa])", "PB lacks its `]`"),
            ("(;SZ[9];B[aa;W[bb])", "(;SZ[9];B[aa];W[bb])", "B lacks its `]`"),
            ("(;SZ[9];B[aa]];W[bb])", "(;SZ[9];B[aa];W[bb])", "`]` were skipped"),
            (
                "(;C[a [ b]\n--\n;B[aa]\n--\n)",
                "(;C[a [ b];B[aa])",
                "line 2: the stray marks `--` were skipped (and 1",
            ),
            ("(;SZ[9] page 2 (of 3);B[aa])", "(;SZ[9];B[aa])", "`page 2` was skipped"),
            ("(;SZ[9];B[aa]W[bb]B[cc])", "(;SZ[9];B[aa];W[bb];B[cc])", "a `;` was supplied"),
            (";SZ[9];B[aa])", "(;SZ[9];B[aa])", "opening `(`"),
            ("(;SZ[9];B[aa](;W[bb]\n", "(;SZ[9];B[aa];W[bb])", "may be cut short"),
            ("(;SZ[9];B[aa]\n(;SZ[9];B[bb])", "(;SZ[9];B[aa])", "may be cut short"),
            ("(;SZ[9];B[aa]));W[bb])", "(;SZ[9];B[aa];W[bb])", "middle of the game"),
            ("(;SZ[9](;B[aa]);B[bb])", "(;SZ[9]\n(;B[aa])\n(;B[bb]))", "taken as a variation"),
            ("(;SZ[9];B[aa]))", "(;SZ[9];B[aa])", "after the game's end"),
            ("(;SZ[9];B[aa]) and ;W[bb])", "(;SZ[9];B[aa])", "were not read"),
            (r"(;AP[kalpa:0.1.0]PB[a\];B[aa])", r"(;AP[kalpa:0.1.0]PB[a\];B\[aa])", "PB may lack its `]`"),
        ] {
            let tree = Collection::first(text.as_bytes()).unwrap();
            assert_eq!(tree.to_string().trim_end(), meant);
            assert!(tree.warnings.concat().contains(warning), "{text}: {:?}", tree.warnings);
            assert_ne!(tree.fidelity, Fidelity::Whole);
        }
    }

    #[test]
    fn sound_text_that_looks_like_a_fault_gets_no_warning() {
        for text in [
            r"(;C[try ;B[aa\];W[bb\]];B[cc])",
            "(;SZ[9];B[aa](;GM[1];W[bb])(;W[cc]))",
            "(;SZ[9];B[aa])(;B[bb])(;B[cc])",
            "(;B[aa]C[a [ b])\nbye",
            "(;B[aa]C[end])\nbye :]",
        ] {
            let trees: Vec<_> = Collection::new(text.as_bytes()).map(Result::unwrap).collect();
            assert!(trees.iter().all(|tree| tree.warnings.is_empty()), "{text}: {trees:?}");
            assert!(text.starts_with(&trees[0].to_string().replace('\n', "")), "{text}");
        }
    }

    #[test]
    fn repeated_properties_are_merged() {
        assert_eq!(rewritten("(;AP[a]C[x]AP[b]C[y]LB[aa:1\\:2])"), "(;AP[a][b]C[x\ny]LB[aa:1\\:2])\n");
    }

    #[test]
    fn damage_is_named_with_its_line() {
        for (text, cause) in [
            ("no game here", "no SGF game was found"),
            ("<html><script>for(;;){x()} for(;a[i];){} for (; xs[i];) f(B[0])</script>", "is a web page"),
            ("(;SZ[9]\n;B[aa];", "line 2: the record is cut short"),
            ("(;SZ[9]\n;B[aa];W", "line 2: the record is cut short"),
            ("(;SZ[9]\n\n;B[aa", "line 3: a `[` is never closed"),
            ("(;SZ[9];B[aa]C[x];Wbb])", "line 1: `Wbb]` is no property"),
            ("(;SZ[9];B[aa];[bb])", "line 1: `[bb]` is no property"),
            ("(;SZ[9];B[aa])\n(;W[bb])(;W[cc]))", "line 1: a `)` closes the game before its last variations"),
        ] {
            assert!(error(text).contains(cause), "{text}: {}", error(text));
        }
        assert!(error(&format!("({})", ";".repeat(grammar::MAX_ITEMS + 1))).contains("more than"));
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let depth = 100_000;
        let text = format!("{}{}", "(;B[]".repeat(depth), "(;W[]))".repeat(depth));
        let tree = Collection::first(text.as_bytes()).unwrap();
        assert_eq!(tree.main_line().count(), depth + 1);
        assert_eq!(Collection::first(tree.to_string().as_bytes()).unwrap(), tree);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_stays_text(text in "[]\\[\\\\();:Ba \né表]{0,20}") {
            let mut tree = Tree::default();
            tree.root_mut().set("C", &text);
            let read = Collection::first(tree.to_string().as_bytes()).unwrap();
            prop_assert_eq!(read.root().get("C"), Some(text));
            prop_assert!(read.warnings.is_empty());
        }

        #[test]
        fn whatever_is_read_is_written_back_readably(
            pieces in prop::collection::vec(prop::sample::select(
                vec![&b"("[..], b")", b";", b"[", b"]", b"\\", b"C[", b"B[aa]", b"CA[sjis]", b"\x95", b"\xFC", b"\n"]
            ), 0..16)
        ) {
            let bytes = [b"(;C[", &pieces.concat()[..], b"])"].concat();
            for tree in Collection::new(&bytes).flatten() {
                prop_assert_eq!(rewritten(tree.to_string()), tree.to_string());
            }
        }
    }
}
