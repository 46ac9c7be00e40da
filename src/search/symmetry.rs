//! Plays that mirror each other. A network's search tries one of them, and a client is shown them all.

use super::ownership::TreeOwnership;
use super::report::{Candidate, Report};

use crate::go::game::{Action, State};
use crate::go::topology::Point;

/// Ways to turn or flip a position that leave its stones as they are. Each gives every point's image.
#[derive(Clone, Debug, Default)]
pub struct Symmetries(Vec<Vec<Point>>);

/// A candidate as a client is shown it.
pub struct ListedCandidate {
    pub candidate: Candidate,
    /// The action that was searched, if these figures are a mirror image of its figures.
    pub image_of: Option<Action>,
}

impl Symmetries {
    /// A variant has none, since its rules may read more than the stones.
    pub fn of(state: &State) -> Self {
        let mut all = if state.rules().is_ordinary() { state.topology().symmetries() } else { Vec::new() };
        all.retain(|images| preserves(images, |point| state.board().cell(point)));
        Self(all)
    }

    /// Those that also take open points to open points, which a ko can prevent.
    pub fn preserving(&self, is_open: impl Fn(Point) -> bool) -> Vec<&[Point]> {
        self.0.iter().map(Vec::as_slice).filter(|images| preserves(images, &is_open)).collect()
    }

    /// Each of the `chosen` candidates of a report and, after one that has visits, the unsearched ones that mirror it.
    pub fn list<'a>(
        &self,
        report: &Report,
        chosen: impl Iterator<Item = &'a Candidate>,
    ) -> Vec<ListedCandidate> {
        let mut at = vec![None; report.ownership.len()];
        for candidate in &report.candidates {
            if let Action::Place(point) = candidate.action {
                at[usize::from(point)] = Some(candidate);
            }
        }
        let symmetries = self.preserving(|point| at[usize::from(point)].is_some());
        let (mut is_listed, mut list) = (vec![false; at.len()], Vec::new());
        let mut is_new = |point: Point| !std::mem::replace(&mut is_listed[usize::from(point)], true);
        for candidate in chosen {
            let point = if let Action::Place(point) = candidate.action { Some(point) } else { None };
            if point.is_none_or(&mut is_new) {
                list.push(ListedCandidate { candidate: candidate.clone(), image_of: None });
            }
            let Some(point) = point.filter(|_| candidate.visits > 0) else { continue };
            for images in &symmetries {
                let image = images[usize::from(point)];
                if let Some(twin) = at[usize::from(image)].filter(|twin| twin.visits == 0 && is_new(image)) {
                    let mirrored = Candidate { prior: twin.prior, ..mirrored(candidate, images) };
                    list.push(ListedCandidate { candidate: mirrored, image_of: Some(candidate.action) });
                }
            }
        }
        list
    }
}

fn preserves<T: PartialEq>(images: &[Point], look: impl Fn(Point) -> T) -> bool {
    (0..).zip(images).all(|(point, &image)| look(point) == look(image))
}

fn mirrored(candidate: &Candidate, images: &[Point]) -> Candidate {
    let action = |action| match action {
        Action::Place(point) => Action::Place(images[usize::from(point)]),
        other => other,
    };
    let values = |values: &[f32]| {
        let mut moved = vec![0.0; values.len()];
        images.iter().zip(values).for_each(|(&image, &value)| moved[usize::from(image)] = value);
        moved
    };
    let ownership = |ownership: &TreeOwnership| TreeOwnership {
        mean: values(&ownership.mean),
        deviation: values(&ownership.deviation),
    };
    Candidate {
        action: action(candidate.action),
        variation: candidate.variation.iter().map(|&(colour, played)| (colour, action(played))).collect(),
        variation_visits: candidate.variation_visits.clone(),
        tree_ownership: candidate.tree_ownership.as_ref().map(ownership),
        ..*candidate
    }
}
