//! Search reports, and a board's missing cells, as GoGui's `gfx` lines.

use super::gogui_grid::GoGuiGrid;
use super::info;
use super::names::Names;
use crate::go::game::Action;
use crate::go::rules::Colour;
use crate::search::Report;

/// More than these would hide the board.
const MAX_LABELS: usize = 12;
const MAX_VARIATION_MOVES: usize = 8;

pub fn ownership(report: &Report, names: &Names) -> String {
    with_summary(report, names.influence(|point| report.ownership_for(point, Colour::Black)))
}

/// Each candidate's win rate in per cent, with the best one on a coloured field.
pub fn candidates(report: &Report, names: &Names) -> String {
    let shown = info::worth_showing(report, 0).take(MAX_LABELS);
    let stones = shown.filter(|candidate| matches!(candidate.action, Action::Place(_)));
    let labels =
        stones.map(|stone| format!(" {} {:.0}", names.action_name(stone.action), 100.0 * stone.win_rate));
    let best = report.candidates.first().map(|best| best.action.landings()).unwrap_or_default();
    let lines = format!("COLOR #7fd07f {}\nLABEL{}", names.point_list(best), labels.collect::<String>());
    with_summary(report, lines)
}

/// The expected line, as far as GoGui can draw it.
pub fn variation(report: &Report, names: &Names) -> String {
    let line = report.candidates.first().map_or(&[][..], |best| &best.variation);
    let drawable = line.iter().take_while(|(_, action)| matches!(action, Action::Place(_) | Action::Pass));
    let moves =
        drawable.map(|&(colour, action)| format!(" {} {}", colour.initial(), names.action_name(action)));
    with_summary(report, format!("VAR{}", moves.take(MAX_VARIATION_MOVES).collect::<String>()))
}

/// Marks the cells that look like points and are not. GoGui draws the missing cells of a square grid. It
/// leaves out those of a hexagonal one, but a hole between cells still looks like a cell.
pub fn missing_cells(grid: GoGuiGrid) -> String {
    let looks_playable = |column, row| {
        !grid.is_hexagonal() || [column - 1, column + 1].iter().all(|&side| grid.at(side, row).is_some())
    };
    let cells = (0..grid.size).flat_map(|row| (0..grid.size).map(move |column| (column, row)));
    let missing =
        cells.filter(|&(column, row)| grid.at(column, row).is_none() && looks_playable(column, row));
    let names: String = missing.map(|(column, row)| format!(" {}", grid.cell_name(column, row))).collect();
    // Colouring a missing hexagonal cell crashes GoGui 1.6.0.
    format!("{}{names}", if grid.is_hexagonal() { "MARK" } else { "COLOR #707070" })
}

fn with_summary(report: &Report, lines: String) -> String {
    format!("{lines}\nTEXT {}", info::summary(report))
}
