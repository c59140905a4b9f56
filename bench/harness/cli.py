"""The command line."""

import argparse
import collections
import contextlib
import fcntl
import json
import shlex
import signal
import sys
import time
from pathlib import Path

from . import deadline_bench, http_bench, report, subjects
from .build import built, require
from .processes import Failure

WORKLOADS = (*http_bench.WORKLOADS, *deadline_bench.WORKLOADS)


def main():
    options = _parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    chosen = [subject for subject in _subjects(options) if set(subject.workloads) & set(options.workloads)]
    try:
        if not chosen:
            raise Failure("nothing to measure: no chosen peer has a chosen workload")
        require({need for subject in chosen for need in subject.needs})
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 2
    results, failures = {}, {}
    for subject in chosen:
        if subject.app:
            try:
                built(subject.app)
            except Failure as failure:
                failures[subject.name] = str(failure)
    for group in (http_bench.WORKLOADS, *((name,) for name in deadline_bench.WORKLOADS)):
        ready = [subject for subject in chosen if subject.name not in failures]
        _take_turns(ready, [name for name in group if name in options.workloads], options, results, failures)
        summary = report.summary(list(results.values()), failures, options.quick)
        if options.json:  # after each group, so that an interrupted run keeps what it has
            options.json.write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n")
    print(report.tables(summary))
    return 1 if failures else 0


def _subjects(options):
    if options.product:
        yield from subjects.product(options.product)
    if options.jvm_product:
        yield subjects.jvm_product(options.jvm_product)
    if options.other_stores:
        yield from subjects.other_stores(options.other_stores)
    if options.library_app:
        yield subjects.library_app(options.library_app)
    yield from (subjects.PEERS[name] for name in options.peers)


def _take_turns(ready, group, options, results, failures):
    """Gives each subject one round after another, so that a machine whose speed drifts treats them all alike."""
    with contextlib.ExitStack() as running:
        waiting = collections.deque()
        for subject in ready:
            if workloads := [name for name in subject.workloads if name in group]:
                rounds = running.enter_context(contextlib.closing(subject.measure(workloads, options.quick)))
                waiting.append((subject, rounds))
        while waiting:
            subject, rounds = waiting.popleft()
            try:
                with _holding(options.lock):
                    next(rounds)
                waiting.append((subject, rounds))
            except StopIteration as end:
                results.setdefault(subject.name, (subject, {}))[1].update(end.value)
                print(f"{subject.name}: {' '.join(group)} done", file=sys.stderr)
            except Failure as failure:
                failures[subject.name] = str(failure)
                print(f"{subject.name} FAILED: {failure}", file=sys.stderr)


@contextlib.contextmanager
def _holding(path):
    if not path:
        yield
        return
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
    time.sleep(0.1)  # gives a waiting process its turn


def _parse_arguments():
    parser = argparse.ArgumentParser(prog="run", description="Measures Oncegate and its peers, taking turns.")
    for flag, names in (("--peers", tuple(subjects.PEERS)), ("--workloads", WORKLOADS)):
        parser.add_argument(
            flag, nargs="*", choices=names, default=names, metavar="NAME", help=f"default: {' '.join(names)}"
        )
    for flag, what in (
        ("--product", "the Oncegate service"),
        ("--jvm-product", "its JVM build, on the HTTP workloads"),
        ("--other-stores", "the service on the embedded store (HTTP) and on MariaDB (burst)"),
        ("--library-app", "an app built on its annotations"),
    ):
        parser.add_argument(flag, type=shlex.split, metavar="COMMAND", help=f"also measure {what}, started so")
    parser.add_argument("--quick", action="store_true", help="short, small runs that only show that all works")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every figure to FILE as well")
    parser.add_argument("--lock", type=Path, metavar="FILE", help="hold flock(2) on FILE during each measurement")
    return parser.parse_args()
