//! The encoding of a record's text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding, GBK, ISO_2022_JP, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

/// An encoding that the grammar cannot read byte by byte, so that the whole file is converted first.
pub fn wide(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ if bytes.contains(&0x1B) && bytes.is_ascii() && find(bytes, b"\x1B$").is_some() => {
            Some(ISO_2022_JP)
        }
        _ => None,
    }
}

/// The encoding of `bytes`, whose own name for it, if any, stands between `before` and `after`.
///
/// Valid UTF-8 is taken as such whatever they say, because converting a file leaves that name behind.
pub fn of(bytes: &[u8], before: &[u8], after: &[u8]) -> &'static Encoding {
    if !std::str::from_utf8(bytes).is_err_and(|error| error.error_len().is_some()) {
        return UTF_8;
    }
    match declared(bytes, before, after) {
        Some(encoding) if encoding != UTF_8 => encoding,
        // UTF-8 with a few damaged characters is still UTF-8.
        _ if mostly_utf8(bytes) => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        }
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

fn declared(bytes: &[u8], before: &[u8], after: &[u8]) -> Option<&'static Encoding> {
    let value = &bytes[find(bytes, before)? + before.len()..];
    let label = value[..find(value, after)?].trim_ascii().to_ascii_lowercase();
    let encoding = match &label[..] {
        b"cp932" | b"shiftjis" | b"s-jis" | b"jp" => SHIFT_JIS,
        b"cp936" | b"euc-cn" | b"china" => GBK,
        b"cp949" | b"ms949" | b"euckr" | b"korea" => EUC_KR,
        label => Encoding::for_label_no_replacement(label)?,
    };
    Some(encoding).filter(|encoding| encoding.is_ascii_compatible())
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window.eq_ignore_ascii_case(wanted))
}
