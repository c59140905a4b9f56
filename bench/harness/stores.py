"""Private Redis and MariaDB servers on free loopback ports. Neither waits for the disk."""

import getpass
import re
import socket
import subprocess

from .processes import HOST, Failure, free_port, program


class Redis:
    def __init__(self, sandbox, *options):
        self.port = free_port()
        self.url = f"redis://{HOST}:{self.port}"
        self.process = sandbox.start(
            [program("redis-server"), "--bind", HOST, "--port", self.port, "--dir", sandbox.scratch, "--save", ""]
            + list(options)
        )
        sandbox.wait_until(lambda: self.call("PING") == "PONG", "Redis answered")

    def call(self, command):
        """Sends one inline command and returns its simple, integer or bulk reply as text."""
        with socket.create_connection((HOST, self.port), timeout=120) as link, link.makefile("rb") as replies:
            link.sendall(f"{command}\r\n".encode())
            line = replies.readline().decode().strip()
            if line.startswith("-"):
                raise Failure(f"Redis refused {command}: {line}")
            return replies.read(int(line[1:])).decode() if line.startswith("$") else line[1:]

    def stored_bytes(self):
        return int(re.search(r"used_memory:(\d+)", self.call("INFO memory"))[1])


class MariaDb:
    def __init__(self, sandbox):
        self.port = free_port()
        common = ["--no-defaults", f"--datadir={sandbox.scratch}/mariadb", f"--user={getpass.getuser()}"]
        sandbox.start([program("mariadb-install-db"), *common, "--skip-test-db", "--skip-name-resolve"]).finish()
        self.process = sandbox.start(
            [
                program("mariadbd"),
                *common,
                f"--bind-address={HOST}",
                f"--port={self.port}",
                f"--socket={sandbox.scratch}/mariadb.sock",
                "--skip-grant-tables",
                "--skip-name-resolve",
                "--innodb-buffer-pool-size=512M",
                "--innodb-flush-log-at-trx-commit=0",
            ]
        )
        sandbox.wait_until(lambda: self._query("SELECT 1").returncode == 0, "MariaDB answered")

    def create(self, database):
        self._query(f"CREATE DATABASE IF NOT EXISTS {database}").check_returncode()
        return database

    def stored_bytes(self):
        """Returns the size of the pages that hold the table and its indexes."""
        result = self._query(
            "ANALYZE TABLE peer.scheduled_tasks;"
            "SELECT data_length + index_length FROM information_schema.tables WHERE table_schema = 'peer'"
        )
        return int(result.stdout.split()[-1])

    def _query(self, sql):
        client = [program("mariadb"), "--no-defaults", "--skip-column-names", f"--host={HOST}", f"--port={self.port}"]
        return subprocess.run([*client, "--execute", sql], capture_output=True, text=True)
