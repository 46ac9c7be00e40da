//! q5Go's boards with joined sides: `GM[q5go-1]`, and `TO` for the sides.

use super::tree::{SgfNode, Tree};
use super::warnings::Fidelity;
use super::{SgfError, quoted};
use crate::go::topology::Shape;

const GAME: &str = "q5go-1";
/// The values of `TO`.
const FLAT: &str = "0";
const LEFT_AND_RIGHT: &str = "1";
const TOP_AND_BOTTOM: &str = "2";
const ALL_SIDES: &str = "3";

/// The properties whose values are a point, or two with a colon between them.
const OF_POINTS: [&str; 16] =
    ["B", "W", "AB", "AW", "AE", "AR", "CR", "DD", "LN", "MA", "SL", "SQ", "TB", "TR", "TW", "VW"];

fn joined_sides(root: &SgfNode) -> Option<String> {
    root.get("GM").filter(|game| game.trim() == GAME).and(root.get("TO")).map(|sides| sides.trim().to_owned())
}

/// The record's board, given the `flat` one of its size.
pub fn board(root: &SgfNode, flat: Shape) -> Result<Shape, SgfError> {
    // Later numbers are for boards with points cut out.
    if let Some(game) = root.get("GM").filter(|game| game.starts_with("q5go-") && game.trim() != GAME) {
        return Err(SgfError::Value(quoted("GM", &game)));
    }
    let Shape::Square { width, height } = flat else { return Ok(flat) };
    match joined_sides(root).as_deref() {
        None | Some(FLAT) => Ok(flat),
        Some(LEFT_AND_RIGHT) => Ok(Shape::Cylinder { width, height }),
        Some(ALL_SIDES) => Ok(Shape::Torus { width, height }),
        Some(other) => Err(SgfError::Value(quoted("TO", other))),
    }
}

/// kalpa's cylinders join left and right, so a record that joins top and bottom has its rows and columns exchanged.
pub fn transpose_cylinder(tree: &mut Tree) {
    if joined_sides(tree.root()).as_deref() != Some(TOP_AND_BOTTOM) {
        return;
    }
    let turned = |point: &str| match point.trim().as_bytes() {
        &[column, row] if column.is_ascii() => String::from_iter([row, column].map(char::from)),
        _ => point.to_owned(),
    };
    for id in tree.nodes() {
        let mut rewrite = |name: &str, change: &dyn Fn(&str) -> String| {
            let values: Vec<String> = tree[id].values(name).map(|value| change(&value)).collect();
            tree[id].set_all(name, values);
        };
        for name in OF_POINTS {
            rewrite(name, &|value| value.split(':').map(turned).collect::<Vec<_>>().join(":"));
        }
        rewrite("LB", &|value| match value.split_once(':') {
            Some((point, text)) => format!("{}:{text}", turned(point)),
            None => value.to_owned(),
        });
        rewrite("SZ", &|value| value.rsplit(':').collect::<Vec<_>>().join(":"));
    }
    tree.root_mut().set("TO", LEFT_AND_RIGHT);
    tree.fidelity = tree.fidelity.max(Fidelity::Repaired);
    tree.warnings.push(
        "TO[2] joins top and bottom, so rows and columns were exchanged to join left and right".to_owned(),
    );
}
