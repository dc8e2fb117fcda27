#!/usr/bin/env python3
"""Runs a real Apache Kafka broker on loopback, for tests, benchmarks and examples.

It needs Java 17 and Maven, and fetches Kafka into the user's cache folder on first use. Once the
broker is up it prints one line of JSON with its addresses. It runs until Ctrl-C, and keeps nothing.

Listeners: `plain`; `tls`, which wants a client certificate; `sasl` and `sasl_tls`, which take PLAIN
and SCRAM. The user is `weir`. The key stores in the `stores` folder have that user's password.
"""

import argparse
import base64
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

VERSION = "4.4.0"
USER = "weir"
PASSWORD = "loopback-only"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weir"
PROTOCOLS = {
    "plain": "PLAINTEXT",
    "tls": "SSL",
    "sasl": "SASL_PLAINTEXT",
    "sasl_tls": "SASL_SSL",
    "controller": "PLAINTEXT",
}
QUICK_JVM = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
STARTUP_SECONDS = 180

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>weir</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
    <version>{VERSION}</version>
  </dependency></dependencies>
</project>
"""


def run(command: list[str], folder: Path) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
    except FileNotFoundError:
        sys.exit(f"`{command[0]}` is not installed. The broker needs Java 17 and Maven.")
    if done.returncode != 0:
        sys.exit(f"`{command[0]}` failed:\n{done.stdout}{done.stderr}")


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache, which appears whole or not at all."""
    folder = CACHE / name
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            draft = Path(scratch) / name
            draft.mkdir(mode=0o700)
            fill(draft)
            with contextlib.suppress(OSError):  # Another run got there first.
                draft.rename(folder)
    return folder


def fetch_jars(folder: Path) -> None:
    print(f"Fetching Kafka {VERSION} with Maven", file=sys.stderr)
    (folder / "pom.xml").write_text(POM)
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
    run(["mvn", "--batch-mode", "--quiet", goal, "-DoutputDirectory=."], folder)


def make_stores(folder: Path) -> None:
    """One self-signed identity, for broker and clients, in every kind of store."""
    commands = [
        (
            "-genkeypair -keyalg RSA -validity 36500 -dname CN=localhost"
            " -ext SAN=dns:localhost,ip:127.0.0.1 -keystore keystore.p12"
        ),
        "-exportcert -rfc -file truststore.pem -keystore keystore.p12",
        "-importcert -file truststore.pem -keystore truststore.p12",
        "-importcert -file truststore.pem -keystore truststore.jks -storetype JKS",
        (
            f"-importkeystore -srckeystore keystore.p12 -srcstorepass {PASSWORD}"
            " -destkeystore keystore.jks -deststoretype JKS"
        ),
    ]
    for command in commands:
        run(["keytool", *command.split(), "-noprompt", "-storepass", PASSWORD], folder)


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in sockets]


def settings(folder: Path, ports: dict[str, int], stores: Path) -> dict[str, object]:
    logins = {
        "plain": f'plain.PlainLoginModule required user_{USER}="{PASSWORD}";',
        "scram-sha-256": "scram.ScramLoginModule required;",
        "scram-sha-512": "scram.ScramLoginModule required;",
    }
    return {
        "node.id": 1,
        "process.roles": "broker,controller",
        "log.dirs": folder / "data",
        "listeners": ",".join(f"{name.upper()}://127.0.0.1:{port}" for name, port in ports.items()),
        "listener.security.protocol.map": ",".join(
            f"{n.upper()}:{p}" for n, p in PROTOCOLS.items()
        ),
        "inter.broker.listener.name": "PLAIN",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@127.0.0.1:{ports['controller']}",
        "num.partitions": 4,
        "num.network.threads": 2,
        "num.io.threads": 2,
        "offsets.topic.num.partitions": 1,
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "share.coordinator.state.topic.replication.factor": 1,
        "group.initial.rebalance.delay.ms": 0,
        "broker.heartbeat.interval.ms": 500,
        "broker.session.timeout.ms": 5000,
        "log.cleaner.dedupe.buffer.size": 4 << 20,
        "log.retention.ms": -1,
        "ssl.keystore.location": stores / "keystore.p12",
        "ssl.keystore.password": PASSWORD,
        "ssl.truststore.location": stores / "truststore.p12",
        "ssl.truststore.password": PASSWORD,
        "listener.name.tls.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": ",".join(logins).upper(),
        **{
            f"listener.name.{listener}.{mechanism}.sasl.jaas.config": (
                f"org.apache.kafka.common.security.{login}"
            )
            for listener in ("sasl", "sasl_tls")
            for mechanism, login in logins.items()
        },
    }


class Broker:
    def __init__(self, folder: Path, plain_port: int | None, optimise: bool) -> None:
        jars = cached(f"kafka-{VERSION}", fetch_jars)
        self.folder = folder
        self.stores = cached("kafka-stores", make_stores)
        self.ports = dict(zip(PROTOCOLS, free_ports(len(PROTOCOLS)), strict=True))
        self.ports["plain"] = plain_port or self.ports["plain"]
        self.java = ["java", "-Xmx512m", "-cp", f"{jars}/*", *([] if optimise else QUICK_JVM)]
        self.process: subprocess.Popen[bytes] | None = None

        lines = (
            f"{key}={value}\n" for key, value in settings(folder, self.ports, self.stores).items()
        )
        (folder / "server.properties").write_text("".join(lines))
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        users = [f"--add-scram=SCRAM-SHA-{n}=[name={USER},password={PASSWORD}]" for n in (256, 512)]
        formatting = ["format", "--config=server.properties", f"--cluster-id={cluster}", *users]
        run([*self.java, "kafka.tools.StorageTool", *formatting], folder)

    def start(self) -> None:
        log = self.folder / "broker.log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [*self.java, "kafka.Kafka", "server.properties"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + STARTUP_SECONDS
        while not all(map(is_listening, self.ports.values())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The broker did not start. Is its port free?\n{log.read_text()}")
            time.sleep(0.1)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def report(self) -> None:
        addresses = {name: f"127.0.0.1:{port}" for name, port in self.ports.items()}
        print(
            json.dumps({**addresses, "stores": str(self.stores), "password": PASSWORD}), flush=True
        )


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, help="of the plain listener (default: any free one)")
    parser.add_argument("--optimise", action="store_true", help="start slower and run faster")
    parser.add_argument(
        "--driven",
        action="store_true",
        help="obey the lines `kill` and `start` on standard input, and end when that closes",
    )
    options = parser.parse_args()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: sys.exit(0))

    with tempfile.TemporaryDirectory(prefix="weir-kafka-") as folder:
        broker = Broker(Path(folder), options.port, options.optimise)
        try:
            broker.start()
            broker.report()
            if not options.driven and broker.process:
                sys.exit(broker.process.wait())
            for line in sys.stdin:
                {"kill": broker.kill, "start": broker.start}[line.strip()]()
                broker.report()
        finally:
            broker.kill()


if __name__ == "__main__":
    main()
