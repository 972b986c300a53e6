//! The linear algebra that fitting a model needs.

pub(crate) type Matrix = Vec<Vec<f64>>;

/// Inverts a matrix by Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting.
pub(crate) fn inverted(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut row = std::mem::take(&mut matrix[pivot]);
        let scale = std::mem::replace(&mut row[pivot], 1.0);
        row.iter_mut().for_each(|cell| *cell /= scale);
        for other in matrix.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[pivot]);
            other.iter_mut().zip(&row).for_each(|(cell, part)| *cell -= factor * part);
        }
        matrix[pivot] = row;
    }
    matrix
}
