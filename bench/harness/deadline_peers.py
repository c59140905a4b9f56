"""How each deadline peer is started.

A driver is a small program around the peer's library or API. It reads STORE_PORT, SERVICE_PORT, PAYLOAD, EVENT_LOG and
HANDLER_MS from its environment, takes its role as its last argument, and prints "ready" once it is connected.

produce: reads lines of "ID DUE_EPOCH_MS" and stores a deadline for each. At an empty line it prints "stored".
consume: for each due deadline, checks the payload, waits HANDLER_MS and appends "ID NOW_EPOCH_MICROSECONDS" to
EVENT_LOG, unbuffered. It exits on a wrong payload.
"""

from dataclasses import dataclass, replace

from . import http_peers
from .build import APPS, built, java_main
from .processes import program
from .stores import MariaDb, Redis


@dataclass(frozen=True)
class Peer:
    command: object  # builds the driver and returns its command line
    store: object  # starts the store in a sandbox
    service: object = None  # an HTTP server between the drivers and the store, as in http_peers
    burst_share: float = 1  # less for a peer that would take minutes


def _jvm_driver(name):
    return lambda: java_main("jvm-deadlines", "peer.Driver", name)


def _notifying_redis(*options):
    return lambda sandbox: Redis(sandbox, "--notify-keyspace-events", "Ex", *options)


def product(command):
    return Peer(lambda: [program("node"), APPS / "oncegate/driver.mjs"], Redis, http_peers.product(command))


def mysql_product(command):
    return replace(product(command), store=MariaDb, service=http_peers.mysql_product(command), burst_share=0.25)


EXPIRY = Peer(_jvm_driver("expiry"), _notifying_redis())
EXPIRY_TUNED = Peer(_jvm_driver("expiry"), _notifying_redis("--hz", 500, "--active-expire-effort", 10))
REDISSON = Peer(_jvm_driver("redisson"), Redis)
BULLMQ = Peer(lambda: [program("node"), built("bullmq") / "driver.js"], Redis)
DB_SCHEDULER = Peer(_jvm_driver("db-scheduler"), MariaDb, burst_share=0.25)
