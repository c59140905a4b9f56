"""Measurements of Oncegate alone, or beside nginx: sizes, the gateway, overload, long polls and a soak."""

import argparse
import contextlib
import http.client
import json
import resource
import shlex
import socket
import statistics
import subprocess
import time
import uuid
from pathlib import Path

from .http_peers import exchange, filled
from .payload import DATA, compact
from .processes import HOST, Failure, Sandbox, free_port, program
from .stores import Redis

KEY = "bench-api-key"
JSON = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
KEYED = JSON | {"Idempotency-Key": "{key}"}


class Service:
    """The product on a Redis of its own, with an API key."""

    def __init__(self, sandbox, command, env=None):
        self.sandbox = sandbox
        self.redis = Redis(sandbox)
        self.port = free_port()
        own = {"QUARKUS_HTTP_HOST": HOST, "QUARKUS_HTTP_PORT": self.port, "QUARKUS_REDIS_HOSTS": self.redis.url}
        self.process = sandbox.start(command, own | {"ONCEGATE_API_KEY": KEY} | (env or {}))
        sandbox.wait_until(lambda: exchange(self.port, "GET", "/q/health")[0] == 200, "it was healthy")

    def load(self, port, path, headers, body, status, connections=64, seconds=3, known=0, prefix=None):
        """Returns wrk's summary, with the rate of the expected answers."""
        head = [f"POST {path} HTTP/1.1", f"Host: {HOST}", f"Content-Length: {len(body)}"]
        template = self.sandbox.scratch / "request"
        template.write_bytes("\r\n".join([*head, *(f"{n}: {v}" for n, v in headers.items()), "", body]).encode())
        script = Path(__file__).with_name("load.lua")
        command = [program("wrk"), "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s", "-s", script]
        arguments = [f"@{template}", prefix or str(uuid.uuid4())[:24], str(known), str(status)]
        output = subprocess.check_output([*command, f"http://{HOST}:{port}", "--", *arguments], text=True)
        result = json.loads(output.splitlines()[-1])
        self.sandbox.check("the end of a load")
        return result | {"per_second": (result["requests"] - result["unexpected"]) / result["seconds"]}


def operation(data_bytes, **fields):
    items = [{"sku": f"A-{number:04}", "quantity": 2} for number in range(data_bytes // 30)]
    return compact({"timeout": "1h", "data": DATA if data_bytes <= 200 else items} | fields)


def clean(result):
    if result["unexpected"] or result["socket_errors"]:
        raise Failure(f"not every request got its status: {result}")
    return result


def sizes(sandbox, command):
    service = Service(sandbox, command)
    for data_bytes, connections in ((200, 1), (200, 64), (200, 1000), (20 << 10, 64), (250 << 10, 1), (250 << 10, 64)):
        service.redis.call("FLUSHALL")
        request = (service.port, "/v1/operations", KEYED, operation(data_bytes))
        prefix = str(uuid.uuid4())[:24]
        first = clean(service.load(*request, 201, connections, prefix=prefix))
        replay = clean(service.load(*request, 200, connections, known=first["requests"] // 4, prefix=prefix))
        yield (
            f"{data_bytes} B, {connections} connections: first {first['per_second']:,.0f}/s"
            f" (p99 {first['p99_ms']:.1f} ms), replay {replay['per_second']:,.0f}/s, {service.process.rss_mib():.0f} MiB"
        )


def gateway(sandbox, command):
    upstream, proxy, port = free_port(), free_port(), free_port()
    for template, ports in (("nginx.conf", {"port": upstream}), ("proxy.conf", {"port": proxy, "upstream": upstream})):
        sandbox.start([program("nginx"), "-e", "stderr", "-c", filled(f"nginx/{template}", sandbox.scratch, **ports)])
    settings = {
        "ONCEGATE_UPSTREAMS_APP_URLS": f"http://{HOST}:{upstream}",
        "ONCEGATE_GATEWAY_ROUTES_ALL_PATH": "/",
        "ONCEGATE_GATEWAY_ROUTES_ALL_UPSTREAM": "app",
        "ONCEGATE_GATEWAY_LISTEN_PORT": port,
    }
    service = Service(sandbox, command, settings)
    body = compact(DATA)
    runs = (("nginx proxy_pass", proxy, JSON), ("unguarded", port, JSON), ("keyed", port, KEYED))
    for name, target, headers in runs:
        rates = [clean(service.load(target, "/pay", headers, body, 201))["per_second"] for _ in range(3)]
        yield f"{name}: {statistics.median(rates):,.0f}/s"
    rate = statistics.median(rates) / 10
    added = _median_ms(port, body, rate) - _median_ms(upstream, body, rate)
    yield f"a keyed POST adds {added:.2f} ms at the median, paced to at most {rate:,.0f}/s on one connection"


def _median_ms(port, body, rate):
    connection = http.client.HTTPConnection(HOST, port, timeout=10)
    times = []
    start = time.monotonic()
    for number in range(int(2 * rate)):
        time.sleep(max(0, start + number / rate - time.monotonic()))
        sent = time.monotonic()
        connection.request("POST", "/pay", body.encode(), JSON | {"Idempotency-Key": str(uuid.uuid4())})
        response = connection.getresponse()
        response.read()
        if response.status != 201:
            raise Failure(f"a keyed POST got status {response.status}")
        times.append(time.monotonic() - sent)
    return statistics.median(times) * 1000


def overload(sandbox, command):
    service = Service(sandbox, command)
    for data_bytes, connections in ((200, 64), (200, 10_000), (250 << 10, 64), (250 << 10, 2_000)):
        service.redis.call("FLUSHALL")
        result = service.load(service.port, "/v1/operations", KEYED, operation(data_bytes), 201, connections, 5)
        yield (
            f"{data_bytes} B, {connections} connections: {result['per_second']:,.0f}/s served, {result['unexpected']} refused"
            f" (last with {result['last_unexpected']}), {result['socket_errors']} socket errors,"
            f" p99 {result['p99_ms']:.0f} ms, {service.process.rss_mib():.0f} MiB"
        )


def polls(sandbox, command):
    service = Service(sandbox, command)
    ids = [str(uuid.uuid4()) for _ in range(5_000)]
    for start in range(0, len(ids), 1000):
        batch = [{"id": each, "timeout": "1h"} for each in ids[start : start + 1000]]
        exchange(service.port, "POST", "/v1/batch/operations", JSON, compact({"operations": batch}))
    head = f"HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {KEY}\r\n"
    requests = [f"GET /v1/operations/{each}?wait=60s {head}\r\n" for each in ids]
    requests += [f'POST /v1/queues/default/receive {head}Content-Length: 14\r\n\r\n{{"wait":"60s"}}'] * len(ids)
    links = [sandbox.enter_context(socket.create_connection((HOST, service.port))) for _ in requests]
    for link, request in zip(links, requests):
        link.sendall(request.encode())
    time.sleep(3)
    before = service.process.cpu_seconds()
    time.sleep(10)
    share = (service.process.cpu_seconds() - before) / 10
    for link in links:
        with contextlib.suppress(BlockingIOError):
            raise Failure(f"a poll did not wait: {link.recv(200, socket.MSG_DONTWAIT)}")
    yield f"{len(links):,} waiting: {share:.1%} of a core, {service.process.rss_mib():.0f} MiB"


def soak(sandbox, command):
    """Twenty minutes of claims, locks, and operations that time out, are received and are acknowledged."""
    service = Service(sandbox, command)
    connection = http.client.HTTPConnection(HOST, service.port, timeout=30)

    def post(path, status, **fields):
        connection.request("POST", f"/v1/{path}", compact(fields).encode(), JSON)
        response = connection.getresponse()
        text = response.read()
        if response.status != status:
            raise Failure(f"{path} got status {response.status}: {text[:300]}")
        return text and json.loads(text)

    calls = 0
    for minute in range(2, 21, 2):
        end = time.monotonic() + 120
        while time.monotonic() < end:
            for key in (uuid.uuid4() for _ in range(5)):
                post(f"locks/{key}", 201)
                post(f"claims/{key}/complete", 200, token=post(f"claims/{key}", 201, retention="5s")["token"])
                post("operations", 201, timeout="50ms", retention="5s", data=DATA)
            post("queues/default/ack", 204, events=[each["id"] for each in post("queues/default/receive", 200)["events"]])
            calls += 22
            time.sleep(0.05)
        yield f"minute {minute}: {calls:,} calls, {service.process.rss_mib():.0f} MiB"


PROBES = {probe.__name__: probe for probe in (sizes, gateway, overload, polls, soak)}


def main():
    parser = argparse.ArgumentParser(prog="probe", description=__doc__)
    parser.add_argument("command", type=shlex.split, help="starts the service")
    parser.add_argument("probes", nargs="+", choices=PROBES)
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    failed = False
    for name in options.probes:
        try:
            with Sandbox() as sandbox:
                for line in PROBES[name](sandbox, options.command):
                    print(f"{name}: {line}", flush=True)
        except Failure as failure:
            failed = True
            print(f"{name} FAILED: {failure}", flush=True)
    return int(failed)
