"""`compute_apolar_ideal` against Macaulay2, on random sparse and dense forms. Exits with 1 if they disagree.

Usage: python benchmarks/apolar.py [FORM_COUNT] [SEED]
"""

import ast
import random
import statistics
import sys
import time
from itertools import combinations_with_replacement

from timing import run_macaulay2

import quantics as qu

MAX_DEGREES = {2: 12, 3: 8, 4: 6, 5: 4, 6: 4}
PEER_SECONDS = 5
PEER_PROGRAM = """
measure = f -> (
    start := cpuTime(); I := inverseSystem f; generatorCount := numgens trim I;
    hilbert := apply(first degree f + 1, q -> hilbertFunction(q, I));
    table := try (alarm {seconds}; b := betti res I; alarm 0; b) else null;
    elapsed := cpuTime() - start;
    entries := if table === null then {{}} else sort apply(pairs table, (k, v) -> (k#0, k#2, v));
    print toString(elapsed, hilbert, entries);
);
"""


def draw_form(rng, is_dense):
    variable_count = rng.randint(2, 6)
    degree = rng.randint(3, MAX_DEGREES[variable_count] + (0 if is_dense else 2))
    names = "abcdfg"[:variable_count]
    monomials = list(combinations_with_replacement(names, degree))
    selected = monomials if is_dense else rng.sample(monomials, min(len(monomials), rng.randint(2, 8)))
    return names, " + ".join(f"({rng.randint(1, 9) * rng.choice([1, -1])})*{'*'.join(m)}" for m in selected)


def main(form_count=200, seed=0):
    rng = random.Random(seed)
    forms = [draw_form(rng, index % 2) for index in range(form_count)]
    program = PEER_PROGRAM.format(seconds=PEER_SECONDS)
    program += "".join(f"QQ[{','.join(names)}]; measure({text});\n" for names, text in forms)
    output = run_macaulay2(program, 3600)
    qu.compute_apolar_ideal("x^2*y")
    ratios, times, agreement_count, timeout_count = {False: [], True: []}, [], 0, 0
    for index, ((names, text), line) in enumerate(zip(forms, output.splitlines(), strict=True)):
        peer_seconds, hilbert, table = ast.literal_eval(line.replace("{", "[").replace("}", "]"))
        form, start = qu.Form(text, variables=list(names)), time.thread_time()
        ideal = qu.compute_apolar_ideal(form)
        assert len(ideal.generators) == ideal.betti_numbers[1]
        times.append(time.thread_time() - start)
        ratios[bool(index % 2)].append(peer_seconds / times[-1])
        if peer_seconds < 2 * times[-1]:
            print(f"under 2x: {1000 * times[-1]:.1f} ms against {1000 * peer_seconds:.1f} ms for {form}")
        timeout_count += not table
        if ideal.hilbert_function == hilbert and (
            not table or ideal.betti_table == {(i, j): b for i, j, b in table}
        ):
            agreement_count += 1
        else:
            print("disagreement:", text)
    print(f"{agreement_count} of {form_count} agree; Macaulay2 gave no Betti table for {timeout_count}")
    print(f"our median {1000 * statistics.median(times):.1f} ms, maximum {max(times):.2f} s")
    for name, values in (
        ("sparse", ratios[False]),
        ("dense", ratios[True]),
        ("all", ratios[False] + ratios[True]),
    ):
        print(f"{name}: median speed-up {statistics.median(values):.1f}x, minimum {min(values):.1f}x")
    return agreement_count != form_count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
