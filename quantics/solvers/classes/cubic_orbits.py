"""The orbit of a ternary cubic under changes of variables over C or R: its name and its canonical form."""

from dataclasses import dataclass
from typing import Any

from quantics.algebra.base_field import REAL, Field
from quantics.algebra.matrices import compute_matrix_rank
from quantics.algebra.numbers import ONE, compute_sign
from quantics.algebra.polynomials import make_symbol
from quantics.checker.rules.classes.reducible import build_quadric_matrix, is_definite
from quantics.core.concise import reduce_to_concise
from quantics.core.cubic_invariants import (
    TERNARY_CUBICS,
    build_orbit_tangents,
    compute_aronhold_s,
    compute_aronhold_t,
)
from quantics.core.flattening import list_binary_entries
from quantics.core.form_polynomials import convert_to_entries
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.runtime.budget import Deadline
from quantics.solvers.classes.reducible import find_linear_factor_coordinates

x, y, z = map(make_symbol, "xyz")
# For each kind of complex orbit, its name and canonical form.
COMPLEX_ORBITS: dict[str, tuple[str, Any]] = {
    "cube": ("a triple line", x**3),
    "double": ("a double line and a line", x**2 * y),
    "concurrent": ("three concurrent lines", x * y * (x + y)),
    "tangent": ("a conic and a tangent line", y * (x**2 + y * z)),
    "cusp": ("a cuspidal cubic", y**2 * z - x**3),
    "triangle": ("a triangle", x * y * z),
    "secant": ("a conic and a secant line", z * (x * y + z**2)),
    "node": ("a nodal cubic", y**2 * z - x**3 - x**2 * z),
    "fermat": ("the Fermat cubic", x**3 + y**3 + z**3),
}
# The real orbits that do not contain the complex canonical form.
TWISTED_ORBITS: dict[str, tuple[str, Any]] = {
    "concurrent": ("three concurrent lines, two of them conjugate", x * (x**2 + y**2)),
    "triangle": ("a triangle with two conjugate sides", z * (x**2 + y**2)),
    "secant": ("a real conic and a line that misses it", z * (x**2 + y**2 - z**2)),
    "empty": ("a conic with no real point, and a line", z * (x**2 + y**2 + z**2)),
    "node": ("a nodal cubic with an isolated point", y**2 * z - x**3 + x**2 * z),
    "fermat": ("the Fermat cubic with two conjugate cubes", x**3 - 3 * x * y**2 + z**3),
}


@dataclass(frozen=True)
class Orbit:
    """`kind` is a key of COMPLEX, or "smooth". It is `twisted` if it is one of the real orbits in TWISTED."""

    kind: str
    twisted: bool
    name: str
    canonical: Form
    s: Any
    t: Any


def classify_cubic_orbit(cubic: Element, field: Field) -> Orbit:
    """Classify the orbit over `field` of a nonzero ternary `cubic`."""
    s, t, is_real_field = compute_aronhold_s(cubic), compute_aronhold_t(cubic), field == REAL
    discriminant = t**2 + 64 * s**3
    if s and discriminant:
        ovals = (
            (" with one real component", " with two real components")[compute_sign(discriminant) < 0]
            if is_real_field
            else ""
        )
        return Orbit(
            "smooth",
            False,
            "a smooth cubic" + ovals,
            _convert_to_form(_build_weierstrass_form(s, t, is_real_field)),
            s,
            t,
        )
    dimension = compute_matrix_rank(build_orbit_tangents(cubic))
    if s:
        kind = {9: "node", 8: "secant", 7: "triangle"}[dimension]
    else:
        kind = {9: "fermat", 8: "cusp", 7: "tangent", 6: "concurrent", 5: "double", 3: "cube"}[dimension]
    if not is_real_field or not _is_twisted(cubic, kind, t):
        return Orbit(kind, False, COMPLEX_ORBITS[kind][0], _convert_to_form(COMPLEX_ORBITS[kind][1]), s, t)
    chart = find_linear_factor_coordinates(cubic, field, Deadline(None)) if kind == "secant" else None
    name, canonical = TWISTED_ORBITS[
        "empty" if chart and is_definite(build_quadric_matrix(chart.normal)) else kind
    ]
    return Orbit(kind, True, name, _convert_to_form(canonical), s, t)


def _is_twisted(cubic: Element, kind: str, t: Any) -> bool:
    if kind == "concurrent":
        a, b, c, d = list_binary_entries(reduce_to_concise(cubic).core)
        return compute_sign((a * d - b * c) ** 2 - 4 * (a * c - b * b) * (b * d - c * c)) > 0
    return compute_sign(t) == (-1 if kind == "fermat" else 1)


def _build_weierstrass_form(s: Any, t: Any, is_real_field: bool) -> Any:
    """y^2 z = x^3 + a*x*z^2 + b*z^3 has S = a/27 and T = -4b/27; scaling x and y makes a = b, or a = -b over
    R."""
    a, b = 27 * s, -27 * t / 4
    if b:
        a, b = a**3 / b**2, a**3 / b**2 * (compute_sign(a * b) if is_real_field else 1)
    else:
        a = ONE * (compute_sign(a) if is_real_field else 1)
    return y**2 * z - x**3 - a * x * z**2 - b * z**3


def _convert_to_form(polynomial: Any) -> Form:
    return Form.build_unchecked(TERNARY_CUBICS, convert_to_entries(polynomial, "xyz"))
