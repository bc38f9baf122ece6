"""Named tensors and forms with their known ranks, and counterexamples that check themselves."""

from quantics.gallery.algebras import exterior_algebra, group_algebra, quotient_algebra
from quantics.gallery.counterexamples import counterexample, counterexamples, verify
from quantics.gallery.named import (
    NAMED,
    complex_multiplication,
    coppersmith_winograd,
    determinant,
    ghz_state,
    levi_civita,
    octonions,
    permanent,
    polynomial_multiplication,
    quaternions,
    schonhage,
    ternary_cubic,
    w_state,
    wild_cubic,
)
from quantics.gallery.operations import hankel_tensor, kronecker_power
from quantics.gallery.reported_ranks import known
from quantics.gallery.states import cluster_state, dicke_state, graph_state, ring_state
from quantics.objects.families import matrix_multiplication

__all__ = [
    "NAMED",
    "cluster_state",
    "complex_multiplication",
    "coppersmith_winograd",
    "counterexample",
    "counterexamples",
    "determinant",
    "dicke_state",
    "exterior_algebra",
    "ghz_state",
    "graph_state",
    "group_algebra",
    "hankel_tensor",
    "known",
    "kronecker_power",
    "levi_civita",
    "matrix_multiplication",
    "octonions",
    "permanent",
    "polynomial_multiplication",
    "quaternions",
    "quotient_algebra",
    "ring_state",
    "schonhage",
    "ternary_cubic",
    "verify",
    "w_state",
    "wild_cubic",
]


def __dir__() -> list[str]:
    return list(__all__)
