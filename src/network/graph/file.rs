//! A graph network's file: a line with the mark and the version, a line of JSON, and the weights, gzipped.

use std::io::{self, BufRead, Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::weights::{NetworkSize, Weights};
use crate::go::rules::Rules;
use crate::network::error::LoadError;

pub const MARK: &str = "kalpa-graph-network ";
const VERSION: &str = "1";
/// A graph's edges are part of its rules.
const MAX_HEADER_BYTES: u64 = 64 << 20;
/// Each row's weights are rounded to this many steps either side of zero. Finer ones change no move.
const STEPS: f32 = 1023.0;

/// What a file says of its network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GraphHeader {
    #[serde(flatten)]
    pub size: NetworkSize,
    /// The games that it has learnt.
    #[serde(with = "rules_strings")]
    pub rules: Vec<Rules>,
    /// Whether it guides the reading of local fights, and so has other inputs than one that plays games.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reads: bool,
    /// All that it and its ancestors have played, and trained on.
    pub games: u64,
    pub samples: u64,
    /// In a checkpoint, how far the run had come.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunProgress>,
}

/// The work done in one run of training.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RunProgress {
    pub seconds: f64,
    pub games: u64,
    /// Its learning rate, which may depend on the network that it began with.
    pub rate: Option<f32>,
}

mod rules_strings {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::go::rules::Rules;

    pub fn serialize<S: Serializer>(rules: &[Rules], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(rules.iter().map(|rules| rules.self_contained().to_string()))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<Rules>, D::Error> {
        let texts = Vec::<String>::deserialize(input)?;
        texts.iter().map(|text| Rules::parse_without_files(text).map_err(Error::custom)).collect()
    }
}

fn damaged(place: &str, cause: impl ToString) -> LoadError {
    LoadError::Damaged { place: place.to_owned(), cause: cause.to_string() }
}

pub fn read_header(reader: &mut impl BufRead) -> Result<GraphHeader, LoadError> {
    let mut line = Vec::new();
    reader.take(64).read_until(b'\n', &mut line)?;
    let version =
        String::from_utf8_lossy(line.strip_prefix(MARK.as_bytes()).ok_or(LoadError::NotAGraphNetwork)?);
    if version.trim() != VERSION {
        return Err(LoadError::Unsupported(format!("version {:?} of kalpa's file format", version.trim())));
    }
    line.clear();
    reader.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
    let header: GraphHeader = serde_json::from_slice(&line).map_err(|cause| damaged("its header", cause))?;
    if !header.size.is_valid() {
        let NetworkSize { blocks, channels } = header.size;
        return Err(LoadError::Unsupported(format!("{blocks} blocks of {channels} channels")));
    }
    Ok(header)
}

pub fn read_weights(reader: impl Read, size: NetworkSize) -> Result<Weights, LoadError> {
    let (mut stream, mut weights) = (GzDecoder::new(reader), Weights::zeros(size));
    for matrix in &mut weights.matrices {
        let (columns, count) = (matrix.columns(), matrix.values().len());
        let mut bytes = vec![0; 4 * matrix.rows() + 2 * count];
        stream.read_exact(&mut bytes).map_err(|cause| damaged("its weights", cause))?;
        let (units, halves) = bytes.split_at(4 * matrix.rows());
        let (low, high) = halves.split_at(count);
        for (at, value) in matrix.values_mut().iter_mut().enumerate() {
            let unit = f32::from_le_bytes(units.as_chunks().0[at / columns]);
            let folded = u16::from_le_bytes([low[at], high[at]]);
            *value = unit * f32::from((folded >> 1) as i16 ^ -((folded & 1) as i16));
        }
    }
    // Reaching the end verifies the checksum.
    match stream.read(&mut [0]).map_err(|cause| damaged("its weights", cause))? {
        0 if weights.values().all(|weight| weight.abs() < 1e6) => Ok(weights),
        0 => Err(damaged("its weights", "one is far too large")),
        _ => Err(damaged("its weights", "there are too many")),
    }
}

/// Each matrix is its rows' units, and then the low bytes and the high bytes of its numbers, whose signs are their
/// lowest bits. That order packs best.
pub fn write(header: &GraphHeader, weights: &Weights) -> io::Result<Vec<u8>> {
    let mut bytes = format!("{MARK}{VERSION}\n{}\n", serde_json::to_string(header)?).into_bytes();
    let mut stream = GzEncoder::new(&mut bytes, Compression::default());
    for matrix in &weights.matrices {
        let mut numbers = Vec::new();
        for row in matrix.values().chunks_exact(matrix.columns()) {
            let unit = row.iter().fold(1e-20, |most, weight| weight.abs().max(most)) / STEPS;
            stream.write_all(&unit.to_le_bytes())?;
            let rounded = row.iter().map(|weight| (weight / unit).round() as i16);
            numbers.extend(rounded.map(|n| ((n << 1) ^ (n >> 15)).to_le_bytes()));
        }
        for half in 0..2 {
            stream.write_all(&numbers.iter().map(|number| number[half]).collect::<Vec<u8>>())?;
            stream.flush()?;
        }
    }
    stream.finish()?;
    Ok(bytes)
}
