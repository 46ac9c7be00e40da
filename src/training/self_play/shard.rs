//! Files of episodes, by which many machines can play for one trainer. `docs/learning.md` gives the format.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use nom::combinator::{all_consuming, cond, map_opt, map_res, verify};
use nom::multi::{count, length_count, length_data, many0};
use nom::number::complete::{le_f32, le_u16, le_u32, u8 as byte};
use nom::{IResult, Parser};

use super::episode::{Episode, EpisodeStep, StepTarget};
use crate::files;
use crate::go::game::{Game, Payoff, Step};
use crate::go::rules::{ByColour, Rules};
use crate::training::learner::LearnError;

const MARK: &[u8] = b"kalpa-episodes 1\n";
const EXTENSION: &str = "episodes";
/// A shard is closed once it holds this much, unpacked.
pub const USUAL_BYTES: usize = 16 << 20;
const MAX_BYTES: u64 = 256 << 20;

fn put_step(step: Step, out: &mut Vec<u8>) {
    let (kind, point) = match step {
        Step::Place(point) => (0, point),
        Step::First(point) => (1, point),
        Step::Second(point) => (2, point),
        Step::Lift(point) => (3, point),
        Step::Land(point) => (4, point),
        Step::Pass => (5, 0),
        Step::Swap => (6, 0),
    };
    out.extend((kind << 12 | point).to_le_bytes());
}

fn step(points: usize) -> impl Fn(&[u8]) -> IResult<&[u8], Step> {
    let read = move |code: u16| {
        let kinds =
            [Step::Place, Step::First, Step::Second, Step::Lift, Step::Land, |_| Step::Pass, |_| Step::Swap];
        Some(kinds.get(usize::from(code >> 12))?(code & 0xfff)).filter(|_| usize::from(code & 0xfff) < points)
    };
    move |input| map_opt(le_u16, read).parse(input)
}

/// Adds an episode to a shard's unpacked content.
pub fn put(episode: &Episode, out: &mut Vec<u8>) {
    let rules = episode.game.rules().self_contained().to_string();
    out.extend((rules.len() as u32).to_le_bytes().into_iter().chain(rules.bytes()));
    out.extend((episode.steps.len() as u32).to_le_bytes());
    for EpisodeStep { komi, step, target } in &episode.steps {
        out.extend(komi.to_le_bytes());
        put_step(*step, out);
        out.push(target.is_some().into());
        let Some(StepTarget { policy, payoff, owners }) = target else { continue };
        out.extend((policy.len() as u16).to_le_bytes());
        for &(step, share) in policy {
            put_step(step, out);
            out.extend(((share * 65_535.0).round() as u16).to_le_bytes());
        }
        out.extend(payoff.win.0.iter().chain(&payoff.lead.0).flat_map(|value| value.to_le_bytes()));
        out.extend(owners.iter().flat_map(|shares| shares.0));
    }
}

fn episode(input: &[u8]) -> IResult<&[u8], Episode> {
    let game = |text: &str| Game::new(Rules::parse_without_files(text).ok()?).ok();
    let (input, game) = map_opt(map_res(length_data(le_u32), str::from_utf8), game).parse(input)?;
    let points = game.topology().len();
    let number = |least: f32, most: f32| verify(le_f32, move |value| (least..=most).contains(value));
    let each = |least, most| {
        (number(least, most), number(least, most), number(least, most)).map(|values| ByColour(values.into()))
    };
    let target = |input| {
        let policy = length_count(le_u16, (step(points), le_u16.map(|share| f32::from(share) / 65_535.0)));
        let payoff = (each(-0.01, 1.01), each(-1e5, 1e5)).map(|(win, lead)| Payoff { win, lead });
        let owners = count((byte, byte, byte).map(|shares| ByColour(shares.into())), points);
        (policy, payoff, owners)
            .map(|(policy, payoff, owners)| StepTarget { policy, payoff, owners })
            .parse(input)
    };
    let episode_step =
        (number(f32::MIN, f32::MAX), step(points), byte.flat_map(|has_target| cond(has_target > 0, target)));
    let (input, steps) =
        length_count(le_u32, episode_step.map(|(komi, step, target)| EpisodeStep { komi, step, target }))
            .parse(input)?;
    Ok((input, Episode { game, steps }))
}

fn read(bytes: &[u8]) -> io::Result<Vec<Episode>> {
    let packed =
        bytes.strip_prefix(MARK).ok_or_else(|| io::Error::other("not a shard of episodes, version 1"))?;
    let mut content = Vec::new();
    if GzDecoder::new(packed).take(MAX_BYTES + 1).read_to_end(&mut content)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it unpacks to more than {MAX_BYTES} bytes")));
    }
    parse(&content).ok_or_else(|| io::Error::other("an episode is damaged"))
}

/// Reads a shard's unpacked content.
pub fn parse(content: &[u8]) -> Option<Vec<Episode>> {
    all_consuming(many0(episode)).parse(content).ok().map(|(_, episodes)| episodes)
}

/// A whole shard, from its unpacked content.
fn pack(content: &[u8]) -> io::Result<Vec<u8>> {
    let mut stream = GzEncoder::new(MARK.to_vec(), Compression::fast());
    stream.write_all(content)?;
    stream.finish()
}

/// Writes a shard whose name begins with the time, so that a trainer reads the oldest first.
pub fn write(folder: &Path, content: &[u8]) -> Result<(), LearnError> {
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, content);
    let path = folder.join(format!("{seconds}-{hash:016x}.{EXTENSION}"));
    let packed = pack(content).map_err(|cause| LearnError::File { path: path.clone(), cause })?;
    files::add_file(files::numbered(&path), &packed)?;
    Ok(())
}

/// A folder that other processes fill.
pub struct ShardFolder {
    folder: PathBuf,
    seen: BTreeSet<PathBuf>,
    episodes: Vec<Episode>,
}

impl ShardFolder {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), seen: BTreeSet::new(), episodes: Vec::new() }
    }

    /// The next episode, if one has come. A shard that cannot be read is left out, with a warning.
    pub fn take(&mut self) -> Option<Episode> {
        while self.episodes.is_empty() {
            let paths = self.folder.read_dir().ok()?.flatten().map(|entry| entry.path());
            let shards = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
            let path = shards.filter(|path| !self.seen.contains(path)).min()?;
            match files::read_limited(&path, MAX_BYTES).and_then(|bytes| read(&bytes)) {
                Ok(episodes) => self.episodes = episodes,
                Err(error) => log::warn!("{} was left out: {error}", path.display()),
            }
            self.seen.insert(path);
        }
        self.episodes.pop()
    }
}
