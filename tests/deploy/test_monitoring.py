"""Runs Prometheus with the shipped rules against two replicas under load on PostgreSQL.

It also scrapes a SQLite server, because only that store reports free space. The job name differs
from the shipped one, as it does on Kubernetes.
"""

import json
import math
import re
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import grpc
import pytest
import yaml

from diktat.v1.ladder_pb2 import EnterLadderRequest
from diktat.v1.ladder_pb2_grpc import LadderServiceStub
from diktat.v1.players_pb2 import RegisterPlayerRequest
from diktat.v1.players_pb2_grpc import PlayerServiceStub
from diktat_client import Client, Refused
from tests.support.postgres import PostgresServer
from tests.support.servers import DIKTAT, ServerProcess, http_get
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools

DEPLOY = Path(__file__).parents[2] / "deploy"
PANELS = json.loads((DEPLOY / "grafana" / "dashboards" / "diktat.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel.get("targets", [])]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    directory = tmp_path_factory.mktemp("monitoring")
    with ExitStack() as resources:
        postgres = resources.enter_context(PostgresServer())
        url = postgres.create_database()
        replicas = [resources.enter_context(ServerProcess(url)) for _ in range(2)]
        sqlite_server = resources.enter_context(ServerProcess(directory / "diktat.db"))
        address = start_prometheus(resources, directory, [*replicas, sqlite_server])

        def query(expression):
            status, text = http_get(address, f"/api/v1/query?{urlencode({'query': expression})}")
            results = json.loads(text)["data"]["result"] if status == 200 else []
            return [float(series["value"][1]) for series in results]

        wait_until(lambda: query("sum(up)") == [3], "the first scrapes")
        servers = ",".join(replica.address for replica in replicas)
        # Twice, because a rate needs two samples, and a faction's wins start with its first.
        for finished in (6, 12):
            load = ["load", "--server", servers, "--matches", "6", "--concurrency", "3"]
            subprocess.run([*DIKTAT, *load], check=True)
            with Client(replicas[0].address) as client, suppress(Refused):
                client.get_pack("no-such-pack")
            count_query = 'sum(diktat_matches{state="finished"})'
            wait_until(lambda: query(count_query) == [finished], count_query)  # noqa: B023
        with grpc.insecure_channel(sqlite_server.address) as channel:
            key = PlayerServiceStub(channel).RegisterPlayer(RegisterPlayerRequest(name="Bot")).key
            entry = EnterLadderRequest(max_matches=1, max_wait={})
            list(
                LadderServiceStub(channel).EnterLadder(entry, metadata=[("diktat-player-key", key)])
            )
        yield SimpleNamespace(postgres=postgres, replicas=replicas, query=query)


def start_prometheus(resources, directory, replicas):
    config = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    for name in config["rule_files"]:
        # test_files.py checks each alert's `for` duration, on promtool's simulated clock.
        rules = (DEPLOY / "prometheus" / name).read_text()
        (directory / name).write_text(re.sub(r"\bfor: \d+\w", "for: 1s", rules))
    targets = [replica.metrics_address for replica in replicas]
    config["scrape_configs"][0]["job_name"] = "kubernetes-pods"
    config["scrape_configs"][0]["static_configs"] = [{"targets": targets}]
    (directory / "prometheus.yml").write_text(yaml.safe_dump(config))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    log = directory / "log"
    process = resources.enter_context(
        subprocess.Popen(
            ["prometheus", *flags, "--web.listen-address=127.0.0.1:0"],
            cwd=directory,
            stderr=resources.enter_context(log.open("w")),
        )
    )
    resources.callback(process.kill)
    listening = re.compile(r"address=(127\.0\.0\.1:[1-9]\d*)")
    return wait_until(lambda: listening.search(log.read_text()), "Prometheus to listen")[1]


def test_metrics_pass_promtool_check(stack):
    _, text = http_get(stack.replicas[0].metrics_address, "/metrics")
    assert 'diktat_actions_total{kind="send"}' in text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)


@pytest.mark.parametrize("expression", QUERIES)
def test_each_dashboard_query_returns_data(stack, expression):
    expression = expression.replace("$__rate_interval", "30m").replace("$__range", "30m")
    wait_until(lambda: any(map(math.isfinite, stack.query(expression))), expression, 20)


def test_every_metric_that_an_alert_names_exists(stack):
    (group,) = yaml.safe_load((DEPLOY / "prometheus" / "alerts.yml").read_text())["groups"]
    for rule in group["rules"]:
        expression = rule["expr"].replace('up{job="diktat"} or ', "")
        selectors = re.findall(r"\b(?:diktat_\w+|process_\w+|up)\b(?:\{.*?})?", expression)
        assert selectors
        assert all(stack.query(selector) for selector in selectors), rule["alert"]


def test_store_down_alert_fires_and_resolves(stack):
    firing = 'count(ALERTS{alertname="DiktatStoreDown", alertstate="firing"})'
    assert stack.query(firing) == []
    stack.postgres.stop()
    wait_until(lambda: stack.query(firing) == [2], "the alert", 120)
    stack.postgres.start()
    wait_until(lambda: stack.query(firing) == [], "the alert to clear", 120)
