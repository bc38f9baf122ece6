"""`qu.fit` with its defaults against the best settings of its peers: CPU time for each success.

    python benchmarks/fit.py generic planted fresh [--seed N] [--starts N] [--only REGEX] [--verbose]

Needs tensorly, pyttb and TensorFox, which are no dependencies of the package.
"""

import timing  # isort: skip

import argparse
import re
from functools import partial
from math import inf

import numpy as np
from fit_cases import GENERIC, PLANTED, compute_relative_error, generate_random_cases
from fit_peers import list_peers, time_one_start

import quantics as qu

SUITES = {"generic": lambda seed: GENERIC, "planted": lambda seed: PLANTED, "fresh": generate_random_cases}


def compute_time_per_success(runs):
    """Total time over successes, if all starts are cut off at the moment that is best in hindsight."""
    successes_of_peer = [seconds for seconds, succeeded in runs if succeeded]
    totals = (
        sum(min(t, cutoff) for t, _ in runs) / sum(t <= cutoff for t in successes_of_peer)
        for cutoff in successes_of_peer
    )
    return min(totals, default=inf)


def compare_with_peers(case, seeds, verbose):
    problems = [(*case.draw_array(seed), seed + 1) for seed in seeds]
    qu.fit(problems[0][0], case.terms, symmetric=case.symmetric)
    times, successes = [], 0
    for array, target_error, seed in problems:
        call = partial(qu.fit, array, case.terms, symmetric=case.symmetric, rng=seed)
        seconds, fit = timing.measure_cpu_seconds(call)
        times.append(seconds)
        successes += compute_relative_error(array, fit.to_numpy()) <= target_error
    own_time = sum(times) / successes if successes else inf

    timeout = min(10, max(0.1, 2 * case.target_ratio * own_time))
    best, name, successes_of_peer = inf, "none", ""
    for setting, peer in list_peers(case).items():
        if setting.startswith("TensorFox"):
            # The first call compiles.
            time_one_start(peer, problems[0][0], case, 0, 0, 0)
        runs = [
            time_one_start(peer, array, case, target_error, seed, min(timeout, best))
            for array, target_error, seed in problems
        ]
        seconds, score = (
            compute_time_per_success(runs),
            f"{sum(has_succeeded for _, has_succeeded in runs)}/{len(runs)}",
        )
        if verbose:
            print(f"    {setting}: {1000 * seconds:.3g} ms, {score}")
        if seconds < best:
            best, name, successes_of_peer = seconds, setting, score
    # A start that was cut off at the cap might have succeeded just after it.
    peer_time = (
        f"{name}: {1000 * best:.3g}, {successes_of_peer}"
        if best <= timeout
        else f"more than {1000 * timeout:.0f}"
    )
    ratio = f"{best / own_time:.1f}" if best <= timeout else f"more than {timeout / own_time:.0f}"
    own_cell = f"{1000 * own_time:.3g}, {successes}/{len(problems)}"
    return case, own_cell, 1000 * np.median(times), peer_time, ratio, case.target_ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(10**6)))
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--verbose", action="store_true", help="show every setting of every peer")
    parser.add_argument("--only", default="", help="a regular expression that the cases must match")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + 2 * arguments.starts, 2)
    print(f"seed {arguments.seed}")
    header = [
        "case, terms",
        "quantics: ms, successes",
        "median ms",
        "best peer: ms, successes",
        "ratio",
        "aim",
    ]
    for suite in arguments.suites:
        cases = [case for case in SUITES[suite](arguments.seed) if re.search(arguments.only, str(case))]
        timing.print_table(header, (compare_with_peers(case, seeds, arguments.verbose) for case in cases))


if __name__ == "__main__":
    main()
