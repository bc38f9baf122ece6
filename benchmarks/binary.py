"""Binary forms against Macaulay2: `python benchmarks/binary.py [complex] [real] [decided] [cold]`."""

import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import measure_cpu_seconds, print_table, run_macaulay2

import quantics as qu

# Sylvester's algorithm with no package: one Hankel rank, one kernel vector, one greatest common divisor.
# `solve` is by far its fastest way to that vector, and is enough for general forms.
# The shortcut answers a general form of even degree from the rank alone, with no apolar form to show.
SYLVESTER = """
R = QQ[x, y];
hankel = (m, r) -> matrix table(#m - r, r + 1, (i, j) -> m#(i + j));
sylvester = f -> (
    d := first degree f;
    m := apply(d + 1, k -> coefficient(x^(d - k) * y^k, f) / binomial(d, k));
    e := rank hankel(m, d // 2);
    if shortcut and 2 * e > d + 1 then return e;
    H := hankel(m, e);
    v := solve(H_{1..e}, H_{0});
    q := x^e - sum(e, j -> v_(j, 0) * x^(e - j - 1) * y^(j + 1));
    if first degree gcd(diff(x, q), diff(y, q)) == 0 then e else d + 2 - e);
"""
TIMED = 'f = {form}; t = cpuTime(); r = {call} f; print(toString r | " " | toString(cpuTime() - t));\n'


def draw_forms(degree, count):
    return [qu.random_element(qu.Space([2], [degree]), rng=1000 + seed) for seed in range(count)]


def compare_with_peer(degree, count, field, preamble, call):
    """Median times of both, on the same forms, whose ranks must agree."""
    inputs = draw_forms(degree, count)
    lines = run_macaulay2(preamble + "".join(TIMED.format(form=f, call=call) for f in inputs), 60)
    theirs = [line.split() for line in lines.splitlines() if line[:1].isdigit()]

    def prove_rank(f):
        answer = qu.rank(f, field)
        answer.certificate.to_json()
        return int(answer)

    ours = [measure_cpu_seconds(lambda f=f: prove_rank(f)) for f in inputs]
    assert [int(rank) for rank, _ in theirs] == [rank for _, rank in ours]
    peer, own = statistics.median(float(t) for _, t in theirs), statistics.median(t for t, _ in ours)
    return degree, own, peer, peer / own


def measure_complex_rank():
    rows = (
        (shortcut, *compare_with_peer(degree, 15, "C", f"shortcut = {shortcut};{SYLVESTER}", "sylvester"))
        for shortcut, degree in [("false", 50), ("false", 51), ("false", 200), ("true", 50), ("true", 200)]
    )
    print_table(["shortcut", "degree", "quantics, s", "Sylvester in Macaulay2, s", "ratio"], rows)
    seconds, answer = measure_cpu_seconds(lambda: qu.rank(draw_forms(1000, 1)[0]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"\ndegree 1000: rank {int(answer)} in {seconds:.2f} s, peak memory {peak} MB")


def measure_real_rank():
    # CPU time leaves out the QEPCAD process that realrank starts, which only favours the peer.
    preamble = 'needsPackage "CoincidentRootLoci"; R = QQ[x, y];\n'
    rows = (compare_with_peer(degree, 15, "R", preamble, "realrank") for degree in range(3, 8))
    print_table(["degree", "quantics, s", "realrank, s", "ratio"], rows)


def measure_decided_fraction():
    def measure_row(degree, count=100):
        runs = [measure_cpu_seconds(lambda f=f: qu.rank(f, "R")) for f in draw_forms(degree, count)]
        times = [seconds for seconds, _ in runs]
        return (
            degree,
            f"{sum(r.is_decided for _, r in runs)} of {count}",
            statistics.median(times),
            max(times),
        )

    print_table(["degree", "decided over R", "median, s", "longest, s"], map(measure_row, (8, 9, 10)))


def measure_cold_start():
    def run():
        start = time.perf_counter()
        subprocess.run(
            [Path(sys.executable).with_name("quantics"), "rank", "3*x*y^2 - x^3"],
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - start

    print(f"\ncold start, wall clock: {statistics.median(run() for _ in range(9)):.2f} s")


if __name__ == "__main__":
    qu.rank("x^3*y - y^4", "R")
    parts = {
        "complex": measure_complex_rank,
        "real": measure_real_rank,
        "decided": measure_decided_fraction,
        "cold": measure_cold_start,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
