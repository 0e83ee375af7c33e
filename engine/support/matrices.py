"""Arithmetic on the rows of sparse matrices."""

from typing import Any

import numpy as np
lazy from scipy import sparse

from engine.support.arrays import owners, ratio, totals

Matrix = Any
"""A sparse matrix that is stored row by row."""


def with_values(matrix: Matrix, values: Any) -> Matrix:
    """The same cells, with another value in each."""
    rows: Any = (values, matrix.indices.copy(), matrix.indptr.copy())
    return sparse.csr_array(rows, shape=matrix.shape)


def divided(matrix: Matrix, per_row: Any) -> Matrix:
    return with_values(matrix, matrix.data * ratio(1, per_row)[owners(matrix.indptr)])


def summing_to_one(matrix: Matrix) -> Matrix:
    return divided(matrix, totals(owners(matrix.indptr), matrix.data, matrix.shape[0]))


def up_to_one(matrix: Matrix) -> Matrix:
    """Each row over its largest value."""
    largest = np.zeros(matrix.shape[0])
    np.maximum.at(largest, owners(matrix.indptr), matrix.data)
    return divided(matrix, largest)
