//! Listing the complete sekis of one size, and the even-sum-squares of one index.
//!
//! Matrices that differ only in the order of their rows or columns form a *class*, which its least
//! member stands for.

use std::collections::BTreeSet;

use super::nil::{NilError, NilMatrix, SekiClass};

/// The most matrices that a census may solve. Each takes a byte.
pub const MAX_MATRICES: u64 = 1 << 28;

/// A matrix without eyes, row by row.
pub type Rows = Vec<Vec<u8>>;

/// Every eyeless seki of one size whose entries stay within a bound.
pub struct Census {
    /// Sekis, complete or not, counting each order of rows and columns.
    pub sekis: u64,
    /// The classes of complete sekis.
    pub complete: BTreeSet<Rows>,
}

/// Solves every matrix with entries up to `max_entry`. `progress` hears of each million.
pub fn census(
    height: usize,
    width: usize,
    max_entry: u8,
    progress: impl Fn(u64),
) -> Result<Census, NilError> {
    let largest = NilMatrix::new(vec![vec![max_entry; width]; height], [None, None])?;
    let mut found = Census { sekis: 0, complete: BTreeSet::new() };
    let mut solved = 0_u64;
    largest.solve_all(MAX_MATRICES, &|| false, |entries, verdict| {
        solved += 1;
        if solved.is_multiple_of(1 << 20) {
            progress(solved);
        }
        found.sekis += u64::from(verdict.class() != SekiClass::NotSeki);
        if verdict.class() == SekiClass::Complete {
            let rows: Rows = entries.chunks(width).map(<[u8]>::to_vec).collect();
            if is_doubly_sorted(&rows) {
                found.complete.insert(least_of_class(&rows));
            }
        }
    })?;
    Ok(found)
}

/// The common sum of the rows and columns, if the matrix is an even-sum-square.
pub fn index(rows: &Rows) -> Option<u32> {
    let sums = |rows: &Rows| rows.iter().map(|row| row.iter().map(|&n| u32::from(n)).sum()).collect();
    let [across, down]: [Vec<u32>; 2] = [sums(rows), sums(&transposed(rows))];
    (across == down && across.iter().all(|&sum| sum == across[0])).then_some(across[0])
}

/// Whether the groups all hang together, rather than forming unrelated sekis.
pub fn is_connected(rows: &Rows) -> bool {
    let mut reached = vec![0];
    let share = |a: usize, b: usize| rows[a].iter().zip(&rows[b]).any(|(&x, &y)| x > 0 && y > 0);
    while let Some(row) =
        (0..rows.len()).find(|row| !reached.contains(row) && reached.iter().any(|&old| share(old, *row)))
    {
        reached.push(row);
    }
    reached.len() == rows.len()
}

/// The classes of `size` by `size` matrices whose rows and columns all sum to `index`.
pub fn even_sum_squares(size: usize, index: u8) -> BTreeSet<Rows> {
    fn fill(rows: &mut Rows, cell: usize, index: u8, found: &mut BTreeSet<Rows>) {
        let size = rows.len();
        let (y, x) = (cell / size, cell % size);
        if x == 0 && y > 1 && rows[y - 1] < rows[y - 2] {
            return;
        }
        if y == size {
            if is_doubly_sorted(rows) {
                found.insert(least_of_class(rows));
            }
            return;
        }
        let across = index - rows[y][..x].iter().sum::<u8>();
        let down = index - rows[..y].iter().map(|row| row[x]).sum::<u8>();
        let tied = x > 0 && rows[..y].iter().all(|row| row[x] == row[x - 1]);
        let least = if x + 1 == size { across } else { 0 }.max(if tied { rows[y][x - 1] } else { 0 });
        for entry in least..=across.min(down) {
            rows[y][x] = entry;
            fill(rows, cell + 1, index, found);
        }
    }
    let mut found = BTreeSet::new();
    fill(&mut vec![vec![0; size]; size], 0, index, &mut found);
    found
}

fn transposed(rows: &Rows) -> Rows {
    (0..rows[0].len()).map(|x| rows.iter().map(|row| row[x]).collect()).collect()
}

/// Every class has such a member, so the others need not be looked at.
fn is_doubly_sorted(rows: &Rows) -> bool {
    rows.is_sorted() && transposed(rows).is_sorted()
}

fn least_of_class(rows: &Rows) -> Rows {
    // For one order of the rows the least matrix has its columns sorted.
    fn least(rows: &mut Rows, fixed: usize) -> Rows {
        let orders = (fixed..rows.len()).map(|other| {
            rows.swap(fixed, other);
            let found = least(rows, fixed + 1);
            rows.swap(fixed, other);
            found
        });
        orders.min().unwrap_or_else(|| {
            let mut columns = transposed(rows);
            columns.sort();
            transposed(&columns)
        })
    }
    least(&mut rows.clone(), 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_by_two_has_the_papers_four_complete_sekis() {
        let found = census(2, 2, 9, drop).unwrap();
        let expected = [[[0, 2], [2, 0]], [[1, 1], [1, 1]], [[1, 2], [2, 1]], [[2, 2], [2, 2]]];
        assert_eq!(Vec::from_iter(found.complete), expected);
    }

    #[test]
    fn three_eyeless_groups_make_no_seki() {
        assert_eq!(census(2, 1, 30, drop).unwrap().sekis, 0);
    }

    #[test]
    fn three_by_three_has_complete_sekis_with_unequal_sums() {
        let found = census(3, 3, 3, drop).unwrap().complete;
        assert_eq!(found.len(), 20);
        assert_eq!(found.iter().filter(|rows| index(rows).is_none() && is_connected(rows)).count(), 2);
    }

    #[test]
    fn even_sum_squares_are_counted_by_class() {
        assert_eq!([2, 3, 4, 5].map(|index| even_sum_squares(4, index).len()), [5, 12, 43, 106]);
    }
}
