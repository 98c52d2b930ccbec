from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.mixing._classes import Classes, ClassNetwork
from ngram.mixing._network import Network
from ngram.mixing._recurrent import Recurrent
from ngram.scoring._scorer import Scorer

GATE_OUTPUTS: int
RECURRENT_OUTPUT: int

def gate_inputs(class_sizes: Sequence[int]) -> int: ...

class Blend:
    def __init__(
        self,
        main: Scorer,
        sources: Sequence[Scorer],
        counts: NDArray[np.float64],
        masked: bool,
        classes: Sequence[tuple[Classes, Scorer]] = (),
        network: ClassNetwork | None = None,
        gate: Network | None = None,
        recurrent: Recurrent | None = None,
    ) -> None: ...
