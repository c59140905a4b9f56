"""Everything that can be measured."""

from dataclasses import dataclass, replace
from functools import partial

from . import deadline_bench, deadline_peers, http_bench, http_peers, redis_bench
from .offline import offline

PRODUCT, PEER, LIMIT = "product", "peer", "limit"

_MAVEN = ("java", "mvn")
_NPM = ("node", "npm")


@dataclass(frozen=True)
class Subject:
    name: str
    role: str  # a LIMIT shows what the machine allows and is never the best peer
    workloads: tuple
    # A generator of the workloads and whether to be quick. It yields between rounds, and returns each figure's samples.
    measure: object
    needs: tuple  # programs
    app: str | None = None  # the folder of apps/ to build first


def product(command):
    return (
        _http("oncegate", PRODUCT, http_peers.product(command)),
        _deadlines("oncegate", PRODUCT, deadline_peers.product(command), ("node", "redis-server")),
    )


def jvm_product(command):
    return _http("oncegate-jvm", PRODUCT, http_peers.product(command))


def other_stores(command):
    on_mysql = _deadlines("oncegate-mysql", PRODUCT, deadline_peers.mysql_product(command), ("node", "mariadbd"))
    return (
        _http("oncegate-embedded", PRODUCT, http_peers.embedded_product(command)),
        replace(on_mysql, workloads=("burst",)),
    )


def library_app(command):
    return _http("oncegate-library", PRODUCT, http_peers.library_app(command))


def _http(name, role, server, needs=(), app=None, measure=http_bench.measure):
    return Subject(name, role, http_bench.WORKLOADS, partial(measure, server), ("wrk", "redis-server", *needs), app)


def _deadlines(name, role, peer, needs, app=None):
    return Subject(name, role, tuple(deadline_bench.WORKLOADS), partial(deadline_bench.measure, peer), needs, app)


def _jvm_deadlines(name, peer, store="redis-server"):
    return _deadlines(name, PEER, peer, (*_MAVEN, store), "jvm-deadlines")


def _in_one_turn(measure):
    def turns(*arguments):
        yield
        return measure(*arguments)

    return turns


def _all_http_rounds(*arguments):
    rounds = http_bench.measure(*arguments)
    while True:
        try:
            next(rounds)
        except StopIteration as end:
            return end.value


PEERS = {
    subject.name: subject
    for subject in (
        _http("spring", PEER, http_peers.spring, _MAVEN, "spring"),
        _http("quarkus", PEER, http_peers.quarkus, _MAVEN, "quarkus"),
        _http("fastify", PEER, http_peers.fastify, _NPM, "fastify"),
        # Restate looks up its latest release on the internet at start-up, even with telemetry off.
        _http("restate", PEER, http_peers.restate, _NPM, "restate", _in_one_turn(partial(offline, _all_http_rounds))),
        _http("nginx", LIMIT, http_peers.nginx, ("nginx",)),
        Subject("redis", LIMIT, ("lock",), _in_one_turn(redis_bench.measure), ("redis-server", "redis-benchmark")),
        _jvm_deadlines("expiry", deadline_peers.EXPIRY),
        _jvm_deadlines("expiry-tuned", deadline_peers.EXPIRY_TUNED),
        _jvm_deadlines("redisson", deadline_peers.REDISSON),
        _deadlines("bullmq", PEER, deadline_peers.BULLMQ, (*_NPM, "redis-server"), "bullmq"),
        _jvm_deadlines("db-scheduler", deadline_peers.DB_SCHEDULER, "mariadbd"),
    )
}
