"""Time every public function and command, on a usual input and a large one.

python benchmarks/breadth.py [PATTERN] [--seconds 1] [--cap 20] [--memory 4] [--seed 1]

Each case runs in a child process with caps on CPU time and memory. The exit code is 1 if a call fails,
overruns its `seconds=` or is not twice as fast as its peer, or if a public name has no case. The cases named
`extreme`, which test the time limit, run only when the pattern asks for them.
"""

import argparse
import compileall
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
import time

from timing import print_table  # isort: skip
from breadth_cases import CASES, Inputs, np, qu

from quantics.cli.dispatch import COMMANDS

IMPORT_SECONDS = 0.2
MAX_OVERRUN_SECONDS = 0.5
# A usual call that is quicker than this is made again, since the first time pays for imports.
REPEAT_UNDER = 0.7
# A call with a peer is made up to this many times, on new inputs, while the total is under REPEAT_UNDER.
MAX_PEER_REPEATS = 5
# The fixed cost of validating the arguments of a call, which a comparison with a peer allows.
NOISE = 0.0003


def run_child(arguments, **options):
    """The exit code, last line of errors, output, CPU seconds and peak megabytes of a process."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=errors, **options)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0), errors.seek(0)
        last = "".join(errors.read().splitlines()[-1:])
        seconds = usage.ru_utime + usage.ru_stime
        return child.returncode, last, output.read(), seconds, usage.ru_maxrss / 1024


def prepare_namespace(case, size, options):
    inputs = Inputs(options.seed)
    names = {name: getattr(inputs, name) for name in dir(inputs) if not name.startswith("_")}
    names |= {"qu": qu, "np": np, "n": size, "S": options.seconds}
    exec(case.setup, names)
    if "sympy" in sys.modules:
        sys.modules["sympy"].core.cache.clear_cache()
    return names


def time_expression(call, names):
    """Wall-clock time for a call with a time limit, which may use workers, and CPU time for any other."""
    # Under a cap on CPU time the process's clock moves in ticks, while the thread's stays fine.
    clock = time.monotonic if "seconds=S" in call else time.thread_time
    code, start = compile(call, "call", "eval"), clock()
    eval(code, names)
    return clock() - start


def time_case(case, call, size, options):
    names = prepare_namespace(case, size, options)
    if call.startswith("quantics "):
        start = time.monotonic()
        code, error, _, seconds, _ = run_child(["-m", *shlex.split(call.format(**names))])
        if code:
            sys.exit(error or "capped")
        return time.monotonic() - start if case.is_limited else seconds
    times = [time_expression(call, names)]
    max_count = MAX_PEER_REPEATS if case.peer else 2 if size == case.sizes[0] else 1
    while len(times) < max_count and sum(times) < REPEAT_UNDER:
        times.append(time_expression(call, prepare_namespace(case, size, options)))
    return min(times)


def measure_case(case, options):
    """In the child: print the times for each size as they come, and then the peer's."""
    resource.setrlimit(resource.RLIMIT_CPU, (options.cap, options.cap))
    resource.setrlimit(resource.RLIMIT_AS, (options.memory * 2**30,) * 2)
    for call in filter(None, [case.call, case.peer]):
        for size in case.sizes:
            seconds = time_case(case, call, size, options)
            peak = max(
                resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
            )
            print(json.dumps([seconds, peak / 1024]), flush=True)


def build_row(case, options, faults):
    with tempfile.TemporaryDirectory() as directory:
        arguments = [os.path.abspath(__file__), *sys.argv[1:], "--child", case.name]
        code, error, output, _, peak = run_child(arguments, cwd=directory)
    lines = list(map(json.loads, output.splitlines()))
    ours, peers = [seconds for seconds, _ in lines[:2]], [seconds for seconds, _ in lines[2:]]
    notes = []
    if code and (len(ours) < 2 or code > 0):
        notes.append(f"capped at {options.cap} s" if code < 0 else error[:100])
    if case.is_limited and ours and (over := max(ours) - options.seconds) > MAX_OVERRUN_SECONDS:
        notes.append(f"overruns by {over:.1f} s")
    for size, own, peer, speedup in zip(case.sizes, ours, peers, case.min_speedups, strict=False):
        if own > peer / speedup + NOISE:
            notes.append(f"under {speedup}x its peer at n = {size}")
    faults += notes
    return [
        case.name,
        ", ".join(map(str, case.sizes)),
        *(", ".join(f"{1000 * t:,.{int(t < 0.01)}f}" for t in times) for times in (ours, peers)),
        round(lines[1][1] if len(lines) > 1 else peak),
        "; ".join(notes),
    ]


def list_untimed_names():
    """Public names and commands that no case mentions."""
    text = " ".join(f"{case.name} {case.call}" for case in CASES)
    names = [name for name in qu.__all__ if not name.endswith(("Error", "Warning"))]
    expected = [*names, *(f"quantics {name}" for name in COMMANDS)]
    return sorted(name for name in expected if not re.search(rf"\b{name}\b", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="^(?!extreme)", help="a regular expression for the names of the cases"
    )
    parser.add_argument("--seconds", type=float, default=1, help="the limit given to each search")
    parser.add_argument("--cap", type=int, default=20, help="CPU seconds for each case")
    parser.add_argument("--memory", type=int, default=4, help="gigabytes for each case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return measure_case(next(case for case in CASES if case.name == options.child), options)
    # The children import this copy of the package, from bytecode, as a user's installation does.
    compileall.compile_dir(qu.__path__[0], quiet=1)
    os.environ["PYTHONPATH"] = os.path.dirname(os.path.abspath(qu.__path__[0]))
    faults = []
    chosen = (case for case in CASES if re.search(options.pattern, case.name))
    header = ["call", "n", "ms", "peer: ms", "peak MB", "fault"]
    print_table(header, (build_row(case, options, faults) for case in chosen))
    start = min(run_child(["-c", "import quantics"])[3] for _ in range(3))
    print(
        f"\nPython with `import quantics`: {1000 * start:.0f} ms. "
        f"With no case: {list_untimed_names() or 'nothing'}."
    )
    return int(bool(faults or list_untimed_names() or start > IMPORT_SECONDS))


if __name__ == "__main__":
    sys.exit(main())
