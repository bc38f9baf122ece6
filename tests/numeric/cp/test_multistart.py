import numpy as np
import pytest

import quantics as qu
from quantics.numeric.cp.multistart import MultistartSearch
from quantics.numeric.multilinear import reconstruct_array
from tests.low_rank_arrays import add_noise


@pytest.mark.parametrize("starts", [None, 1])
def test_start_at_a_weaker_term_is_exchanged_for_the_strongest(starts, rng, monkeypatch):
    factors = [np.linalg.qr(rng.normal(size=(20, 2)))[0] for _ in range(3)]
    array = add_noise(reconstruct_array(np.array([2.0, 1.0]), factors), 0.01, rng)
    # The core is in the basis of singular vectors, of which the second belongs to the weaker term.
    start = np.ones(1), [np.eye(4)[:, 1:2]] * 3
    monkeypatch.setattr(MultistartSearch, "_compute_algebraic_start", lambda *_: start)
    result = qu.fit(array, 1, starts=starts, seconds=None)
    assert result.weights == pytest.approx([2], rel=0.01)
