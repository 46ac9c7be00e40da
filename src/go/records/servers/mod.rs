//! The formats in which Tygem, WBaduk and Pandanet save games. Each is lines of text that hold one game.

mod gib;
mod ngf;
mod tree_builder;
mod ugf;

use std::fmt;

use nom::character::complete::{one_of, satisfy};
use nom::{IResult, Parser};

use super::tree::Tree;
use super::{SgfError, encoding};
use crate::go::rules::Colour;

/// How much of a file is searched for the marks of a format, in bytes.
const SNIFFED_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerFormat {
    Gib,
    Ngf,
    Ugf,
}

impl fmt::Display for ServerFormat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["GIB", "NGF", "UGF"][*self as usize])
    }
}

impl ServerFormat {
    pub fn read(self, bytes: &[u8]) -> Result<Tree, SgfError> {
        let label: &[u8] = if self == ServerFormat::Gib { b"GIBOKIND=" } else { b"Lang=" };
        let encoding = encoding::of(bytes, label, if self == ServerFormat::Gib { b"\\" } else { b"\n" });
        let text = with_unix_line_ends(&encoding.decode(bytes).0);
        let tree = match self {
            ServerFormat::Gib => gib::read(&text),
            ServerFormat::Ngf => ngf::read(&text),
            ServerFormat::Ugf => ugf::read(&text),
        };
        tree.map_err(|cause| SgfError::Server { format: self, cause })
    }
}

/// The game, if the file's first `preamble` bytes, which come before anything like SGF, show one of the formats.
pub fn read(bytes: &[u8], preamble: usize) -> Option<Result<Tree, SgfError>> {
    let opening = with_unix_line_ends(&String::from_utf8_lossy(&bytes[..preamble.min(SNIFFED_BYTES)]));
    let has = |mark: &str| lines(&opening).any(|(_, line)| line.eq_ignore_ascii_case(mark));
    let format = match () {
        () if has("\\HS") || has("\\GS") => ServerFormat::Gib,
        () if has("[Header]") => ServerFormat::Ugf,
        () if ngf::is_ngf(&opening) => ServerFormat::Ngf,
        () => return None,
    };
    Some(format.read(bytes))
}

fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The lines with their numbers, trimmed of spaces and of padding such as DOS's end-of-file mark.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let is_padding = |edge: char| edge.is_whitespace() || edge.is_control();
    (1..).zip(text.lines().map(move |line| line.trim_matches(is_padding)))
}

/// Gives it in upper case.
fn letter(text: &str) -> IResult<&str, u8> {
    satisfy(|letter| letter.is_ascii_alphabetic()).map(|letter| letter.to_ascii_uppercase() as u8).parse(text)
}

fn colour(text: &str) -> IResult<&str, Colour> {
    one_of("BWbw").map(|letter| if "Bb".contains(letter) { Colour::Black } else { Colour::White }).parse(text)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, SHIFT_JIS};

    use super::super::Collection;
    use super::super::damage_tests::{GIB, NEWER_GIB, NGF, UGF};

    fn converted(bytes: impl AsRef<[u8]>) -> (String, String) {
        match Collection::first(bytes.as_ref()) {
            Ok(tree) => (tree.to_string().replace('\n', ""), tree.warnings.join("; ")),
            Err(error) => (String::new(), error.to_string()),
        }
    }

    #[test]
    fn each_format_gives_its_players_rules_handicap_moves_and_result() {
        let start = "(;GM[1]FF[4]CA[UTF-8]";
        for (text, rest) in [
            (
                GIB,
                "PB[흑돌]BR[5K]PW[two]WR[2K]PC[Tygem]DT[2020-01-02]RE[W+2.5]SZ[19]KM[0.5]RU[Korean]HA[3]AB[dd][pd][dp]\
                 ;W[pp];B[qf];W[];B[nq];W[as])",
            ),
            (
                NEWER_GIB,
                "PB[one]BR[13k]PW[two]WR[3d]GN[club game]PC[Tygem]DT[2025-03-04]RE[B+3.5]SZ[19]KM[6.5]RU[Korean]\
                 ;B[pd]C[A corner,as usual.](;W[dp];B[];W[cc])(;W[dd]C[Or here.]))",
            ),
            (
                NGF,
                "GN[Rated game]PW[two]WR[3k]PB[one]BR[9p]PC[example]DT[2020-01-02]RE[B+R]SZ[19]KM[6.5]RU[Korean]\
                 ;B[pd];W[dp];B[qp];W[];B[as])",
            ),
            (
                UGF,
                "GN[Club night]DT[2020-01-02]RU[JPN]PB[表]BR[3k]PW[two]WR[1k]RE[B+7.5]SZ[9]KM[-5.5]HA[2]AB[cg][gc]\
                 ;W[gg]C[A corner.];B[ai];W[];B[ee])",
            ),
        ] {
            assert_eq!(converted(text), (format!("{start}{rest}"), String::new()));
        }
    }

    #[test]
    fn files_as_people_save_them_read_like_clean_ones() {
        for (text, encoding) in [(GIB, EUC_KR), (NEWER_GIB, EUC_KR), (NGF, EUC_KR), (UGF, SHIFT_JIS)] {
            let forms: [Vec<u8>; 8] = [
                encoding.encode(text).0.into(),
                format!("\u{FEFF}{text}").into(),
                format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                format!("\n\n{text}\n\x1A").into(),
                text.replace('\n', " \r\n").into(),
                text.replace('\n', "\r\r\n").into(),
                text.replace('\n', "\r").into(),
                text.trim_end().into(),
            ];
            for form in forms {
                assert_eq!(converted(&form), converted(text), "{}", String::from_utf8_lossy(&form));
            }
        }
    }

    #[test]
    fn a_fault_is_refused_or_warned_of() {
        for (text, from, to, said) in [
            (GIB, "STO 0 3 1 16 5\n", "", "line 13: move 3 follows move 1"),
            (GIB, "16 5", "16 19", "GIB: line 13: `STO 0 3 1 16 19` is off the board"),
            (GIB, "16 5", "16", "GIB: line 13: `STO 0 3 1 16` is no move"),
            (GIB, "\\GE", "", "may be cut short"),
            (GIB, "DUM:0", "DUM:5", "DUM"),
            (GIB, "GONGJE:5", "GONGJE:5x", "`5x` is no komi"),
            (GIB, "INI 0 1 3", "INI 0 1 12", "12 stones"),
            (NGF, "PMAFBBTTB\n", "", "announces 5 moves, and holds 4"),
            (NGF, "PMABBQEEQ", "PMABBQEER", "two different points"),
            (NGF, "PMACWEQQE", "PMACWE", "NGF: line 14: `PMACWE` is no move"),
            (UGF, "EE,B1,4", "EK,B1,4", "off the board"),
            (UGF, "[Data]", "[Date]", "no [Data]"),
            (UGF, ".EndText", ".EndText\n.Fig,1\nAA,B1,1,0\n.EndFig", "variations"),
        ] {
            let (_, remarks) = converted(text.replace(from, to));
            assert!(remarks.contains(said), "{to}: {remarks}");
        }
    }

    #[test]
    fn either_place_in_a_newer_gib_names_the_players() {
        for lost in ["USERINFO", "GAMETAG"] {
            assert_eq!(converted(NEWER_GIB.replace(lost, "OTHER")), converted(NEWER_GIB));
        }
        let nicknames = converted(NEWER_GIB.replace(":one", ":").replace(":two", ":")).0;
        assert!(nicknames.contains("PB[first]BR[13k]PW[second]"), "{nicknames}");
    }

    #[test]
    fn older_layouts_are_read() {
        let ngf = "GICup\nGIone\nGItwo\nGI\nGI\nGI2006-9-5\nGI9\nGI0\nGI0\nGI6\nGI1\nPMABBDEED\nGI1\n";
        let (sgf, remarks) = converted(ngf);
        assert!(sgf.ends_with("DT[2006-09-05]SZ[9]KM[6.5]RU[Korean];B[cd])"), "{sgf} {remarks}");
        assert!(converted(UGF.replace("=IGS", "=JPN")).0.contains(";B[aa]"));
    }

    #[test]
    fn a_comment_that_quotes_another_format_is_still_sgf() {
        assert_eq!(converted("Hello\n(;C[\n\\\\HS\n[Header\\]\nPMABBQEEQ\n];B[aa])").1, "");
    }
}
