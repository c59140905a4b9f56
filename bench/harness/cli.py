"""The command line."""

import argparse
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
    results, failures = [], {}
    for subject in chosen:
        workloads = [name for name in subject.workloads if name in options.workloads]
        try:
            with _holding(options.lock):
                results.append((subject, _measure(subject, workloads, options.quick)))
        except Failure as failure:
            failures[subject.name] = str(failure)
            print(f"{subject.name} FAILED: {failure}", file=sys.stderr)
        summary = report.summary(results, failures, options.quick)
        if options.json:  # after each, so that an interrupted run keeps what it has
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


def _measure(subject, workloads, quick):
    if subject.app:
        built(subject.app)
    print(f"{subject.name}: {' '.join(workloads)}", file=sys.stderr)
    begin = time.monotonic()
    figures = subject.measure(workloads, quick)
    print(f"{subject.name}: done in {time.monotonic() - begin:.0f} s", file=sys.stderr)
    return figures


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
    parser = argparse.ArgumentParser(prog="run", description="Measures Oncegate and its peers, one at a time.")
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
