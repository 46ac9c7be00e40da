//! Finding the games in a file, and the encoding of each.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding, GBK, ISO_2022_JP, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

use super::SgfError;
use super::grammar::{self, Damage, Reading};
use super::tree::Tree;

/// How far past the damage in a misread game to look for evidence of its encoding, in bytes.
const LOOK_AHEAD: usize = 4096;

/// The games of a file, read one at a time. Text before and between them is skipped.
///
/// There is always a first item, if only an error, and an error is the last item.
pub struct Collection<'a> {
    bytes: Cow<'a, [u8]>,
    /// Where the next game is looked for; `None` after an error.
    offset: Option<usize>,
}

impl<'a> Collection<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let bytes = match wide_encoding(bytes) {
            Some(encoding) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
            None => Cow::Borrowed(bytes),
        };
        Collection { bytes, offset: Some(0) }
    }

    /// The first game of a file.
    pub fn first(bytes: &[u8]) -> Result<Tree, SgfError> {
        Collection::new(bytes).next().unwrap_or(Err(SgfError::NoGame))
    }
}

impl Iterator for Collection<'_> {
    type Item = Result<Tree, SgfError>;

    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset.take()?;
        let bytes = &self.bytes[..];
        let found = (offset..bytes.len()).find(|&at| bytes[at] == b'(' && grammar::starts_game(&bytes[at..]));
        let Some(start) = found else {
            let compressed = bytes.starts_with(b"\x1F\x8B") || bytes.starts_with(b"PK\x03\x04");
            return (offset == 0).then_some(Err(if compressed {
                SgfError::Compressed
            } else {
                SgfError::NoGame
            }));
        };
        let (length, tree) = decode_game(&bytes[start..]);
        self.offset = tree.is_ok().then_some(start + length);
        Some(tree.map_err(|damage| {
            let line = 1 + bytes[..start + length].iter().filter(|&&byte| byte == b'\n').count();
            SgfError::Damaged { line, damage }
        }))
    }
}

/// An encoding that the grammar cannot read byte by byte, so that the whole file is converted first.
fn wide_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ if bytes.contains(&0x1B) && bytes.is_ascii() && find(bytes, b"\x1B$").is_some() => {
            Some(ISO_2022_JP)
        }
        _ => None,
    }
}

/// Valid UTF-8 is taken as such whatever `CA` says, because converting a file leaves `CA` behind.
fn decode_game(text: &[u8]) -> Reading {
    let (length, as_utf8) = grammar::game(text, UTF_8);
    let read = match as_utf8 {
        Ok(_) => &text[..length],
        Err(Damage::TooLarge) => return (length, as_utf8),
        Err(_) => &text[..text.len().min(length + LOOK_AHEAD)],
    };
    if !std::str::from_utf8(read).is_err_and(|error| error.error_len().is_some()) {
        return (length, as_utf8);
    }
    let encoding = match declared_encoding(read) {
        // UTF-8 with a few damaged characters is still UTF-8.
        Some(encoding) if encoding != UTF_8 || mostly_utf8(read) => encoding,
        _ if mostly_utf8(read) => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(read, true);
            detector.guess(None, Utf8Detection::Deny)
        }
    };
    match grammar::game(text, encoding) {
        (_, Err(_)) if as_utf8.is_ok() => (length, as_utf8),
        reading => reading,
    }
}

fn mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good > 2 * bad
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let value = &bytes[find(bytes, b"CA[")? + 3..];
    let label = value[..find(value, b"]")?].trim_ascii().to_ascii_lowercase();
    let encoding = match &label[..] {
        b"cp932" | b"shiftjis" | b"s-jis" => SHIFT_JIS,
        b"cp936" | b"euc-cn" => GBK,
        b"cp949" | b"ms949" | b"euckr" => EUC_KR,
        label => Encoding::for_label_no_replacement(label)?,
    };
    Some(encoding).filter(|encoding| encoding.is_ascii_compatible())
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window.eq_ignore_ascii_case(wanted))
}

#[cfg(test)]
mod tests {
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
    fn repeated_properties_are_merged() {
        assert_eq!(rewritten("(;AP[a]C[x]AP[b]C[y]LB[aa:1\\:2])"), "(;AP[a][b]C[x\ny]LB[aa:1\\:2])\n");
    }

    #[test]
    fn damage_is_named_with_its_line() {
        assert_eq!(error("no game here"), "no SGF game was found");
        assert_eq!(error("(;SZ[9]\n;B[aa]"), "line 2: the record is cut short: a closing `)` is missing");
        assert_eq!(error("(;SZ[9]\n\n;B[aa"), "line 3: a `[` is never closed");
        assert_eq!(error("(;SZ[9] 12 ;B[aa])"), "line 1: expected a property, `;`, `(` or `)`");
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
