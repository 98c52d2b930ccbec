import numpy as np
from numpy.typing import NDArray

def number_features(
    records: NDArray[np.uint32], sorted_rows: NDArray[np.uint64], shortest: int
) -> tuple[NDArray[np.int32], NDArray[np.uint32]]: ...
def find_features(
    records: NDArray[np.uint32],
    sorted_rows: NDArray[np.uint64],
    features: NDArray[np.uint32],
    shortest: int,
) -> NDArray[np.int32]: ...
def count_rows(
    columns: NDArray[np.int32], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]: ...
