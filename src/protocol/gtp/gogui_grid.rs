//! A board as GoGui holds it: some of the cells of a square array, drawn square or hexagonal.

use crate::go::topology::{Point, Shape, Topology, column_name};

/// Columns run from the left and rows from the top, both from 0. On a hexagonal grid each row is
/// drawn half a cell to the right of the one above.
#[derive(Clone, Copy)]
pub struct GoGuiGrid<'a> {
    topology: &'a Topology,
    pub size: i32,
}

impl<'a> GoGuiGrid<'a> {
    /// Graphs have no grid.
    pub fn of(topology: &'a Topology) -> Option<Self> {
        let (width, height) = topology.shape().extent()?;
        let size = match topology.shape() {
            Shape::Honeycomb { .. } => height,
            _ => width.max(height),
        };
        Some(Self { topology, size: size as i32 })
    }

    pub fn is_hexagonal(self) -> bool {
        self.topology.shape().is_hexagonal()
    }

    /// The point in a cell, if it holds one.
    pub fn at(self, column: i32, row: i32) -> Option<Point> {
        match *self.topology.shape() {
            Shape::Hex { .. } | Shape::Medusa { .. } => self.topology.at(column + 1, row + 1),
            // A honeycomb is a hexagonal grid without every third cell.
            Shape::Honeycomb { side } => {
                let half_steps = 2 * column + row + 4 - 3 * i32::from(side);
                let x = 2 * (half_steps / 3) + half_steps % 3 / 2;
                self.topology.at(x, self.size - row).filter(|_| half_steps % 3 != 1)
            }
            _ => self.topology.at(column + 1, self.size - row),
        }
    }

    fn cell(self, point: Point) -> (i32, i32) {
        let (x, y) = self.topology.coordinates(point).unwrap_or_default();
        match *self.topology.shape() {
            Shape::Hex { .. } | Shape::Medusa { .. } => (x - 1, y - 1),
            Shape::Honeycomb { side } => {
                let (half_steps, row) = (x / 2 * 3 + x % 2 * 2, self.size - y);
                ((half_steps - row - 4 + 3 * i32::from(side)) / 2, row)
            }
            _ => (x - 1, self.size - y),
        }
    }

    pub fn column_name(column: i32) -> String {
        column_name(&Shape::Square { width: 1, height: 1 }, column + 1)
    }

    pub fn cell_name(self, column: i32, row: i32) -> String {
        format!("{}{}", Self::column_name(column), self.size - row)
    }

    /// GoGui's name for a point.
    pub fn name(self, point: Point) -> String {
        let (column, row) = self.cell(point);
        self.cell_name(column, row)
    }

    /// The point that GoGui calls `name`.
    pub fn point(self, name: &str) -> Option<Point> {
        let (letters, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let column =
            (0..self.size).find(|&column| Self::column_name(column).eq_ignore_ascii_case(letters))?;
        self.at(column, self.size - i32::from(digits.parse::<u8>().ok()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_has_one_cell_and_neighbours_are_the_cells_that_touch() {
        for board in ["hex:1", "hex:4", "hex:26", "medusa:4", "honeycomb:1", "honeycomb:2", "honeycomb:5"] {
            let topology = Topology::new(&Shape::parse(board, false).unwrap());
            let grid = GoGuiGrid::of(&topology).unwrap();
            let cells =
                (0..grid.size).flat_map(|row| (0..grid.size).filter_map(move |column| grid.at(column, row)));
            assert_eq!(cells.count(), topology.len(), "{board}");
            for point in topology.points() {
                assert_eq!(grid.point(&grid.name(point)), Some(point), "{board}");
                let (column, row) = grid.cell(point);
                let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)];
                let touching: Vec<_> =
                    steps.iter().filter_map(|(dx, dy)| grid.at(column + dx, row + dy)).collect();
                let neighbours = topology.neighbours(point);
                assert_eq!(touching.len(), neighbours.len(), "{board}");
                assert!(touching.iter().all(|near| neighbours.contains(near)), "{board}");
            }
        }
    }

    #[test]
    fn padding_keeps_the_names_on_a_rectangle() {
        let topology = Topology::new(&Shape::parse("square:39x32", false).unwrap());
        let grid = GoGuiGrid::of(&topology).unwrap();
        assert!(topology.points().all(|point| grid.name(point) == topology.name(point)));
    }
}
