"""Validates each file in deploy/ with its own tool. No container is run."""

import json
import os
import re
import shutil
import subprocess
import sys
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
import yaml

from diktat_cli.commands import serve
from diktat_server.store.postgres.schema import _MIGRATION_TIMEOUT_SECONDS
from tests.support.servers import ServerProcess, http_get

pytestmark = pytest.mark.tools

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
BIN_DIRECTORY = Path(sys.executable).parent


def run_command(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def is_proxy_trusted(proxy, variables):
    """Return whether `diktat serve` trusts the address `proxy`, given environment `variables`."""
    (flag,) = [flag for flag in serve.command.params if flag.opts[0] == "--trusted-proxy"]
    return any(
        ip_address(proxy) in ip_network(network) for network in variables[flag.envvar].split(",")
    )


def test_prometheus_accepts_both_configurations(tmp_path):
    run_command("promtool", "check", "config", DEPLOY / "prometheus" / "prometheus.yml")
    shutil.copy(DEPLOY / "compose" / "prometheus.yml", tmp_path)
    shutil.copy(DEPLOY / "prometheus" / "alerts.yml", tmp_path)
    run_command("promtool", "check", "config", tmp_path / "prometheus.yml")


def test_every_alert_has_a_runbook_line_and_a_passing_test():
    directory = DEPLOY / "prometheus"
    run_command("promtool", "test", "rules", "alerts.test.yml", cwd=directory)
    (group,) = yaml.safe_load((directory / "alerts.yml").read_text())["groups"]
    cases = yaml.safe_load((directory / "alerts.test.yml").read_text())["tests"]
    tested = {check["alertname"] for case in cases for check in case["alert_rule_test"]}
    assert {rule["alert"] for rule in group["rules"] if rule["annotations"]["runbook"]} == tested


def test_compose_resolves_and_mounts_files_that_exist():
    passwords = {**os.environ, "POSTGRES_PASSWORD": "one", "GRAFANA_PASSWORD": "two"}
    file = DEPLOY / "compose" / "compose.yaml"
    stack = run_command(
        "docker-compose", "--file", file, "config", "--format", "json", env=passwords
    )
    services = json.loads(stack.stdout)["services"]
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    sources = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert len(sources) == 5
    assert all(source.exists() for source in sources)
    (network,) = json.loads(stack.stdout)["networks"]["default"]["ipam"]["config"]
    assert is_proxy_trusted(ip_network(network["subnet"])[9], services["replica-1"]["environment"])
    assert services["replica-1"]["environment"]["DIKTAT_API_KEY"] is None
    build = services["replica-1"]["build"]
    assert Path(build["context"], build["dockerfile"]).is_file()
    assert set(services["replica-1"]["environment"]) <= {
        flag.envvar for flag in serve.command.params
    }


def test_kubernetes_manifests_build_and_validate(tmp_path):
    built = tmp_path / "diktat.yaml"
    built.write_text(run_command("kustomize", "build", DEPLOY / "kubernetes").stdout)
    run_command(BIN_DIRECTORY / "kubernetes-validate", "--strict", built)
    kinds = {manifest["kind"]: manifest for manifest in yaml.safe_load_all(built.read_text())}
    pods = kinds["Deployment"]["spec"]["template"]["metadata"]["labels"]
    assert kinds["Service"]["spec"]["selector"] == pods
    assert kinds["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == pods

    (container,) = kinds["Deployment"]["spec"]["template"]["spec"]["containers"]
    probe, deadline = (
        container["startupProbe"],
        kinds["Deployment"]["spec"]["progressDeadlineSeconds"],
    )
    assert (
        _MIGRATION_TIMEOUT_SECONDS < probe["periodSeconds"] * probe["failureThreshold"] < deadline
    )
    settings = kinds["ConfigMap"]
    assert container["envFrom"][0] == {"configMapRef": {"name": settings["metadata"]["name"]}}
    assert settings["data"] == {"DIKTAT_TRUSTED_PROXY": "none"}

    policy = kinds["NetworkPolicy"]["spec"]
    assert policy["podSelector"]["matchLabels"] == pods
    sources = {
        port["port"]: rule.get("from") for rule in policy["ingress"] for port in rule["ports"]
    }
    assert sources.keys() == {port["name"] for port in container["ports"]}
    (scraper,) = sources["metrics"]
    assert scraper["podSelector"] == {
        "matchExpressions": [
            {"key": "app.kubernetes.io/name", "operator": "In", "values": ["prometheus"]}
        ]
    }


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "diktat.service"
    text = (DEPLOY / "systemd" / "diktat.service").read_text()
    unit.write_text(text.replace("/opt/diktat/bin", str(BIN_DIRECTORY)))
    assert "diktat.service" not in run_command("systemd-analyze", "verify", unit).stderr
    variables = dict(re.findall(r"^Environment=(\w+)=(.*)$", text, re.MULTILINE))
    assert is_proxy_trusted("127.0.0.1", variables)
    assert is_proxy_trusted("::1", variables)


def test_dockerfile_sources_install_and_serve(tmp_path):
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    allowed = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    source = tmp_path / "source"
    source.mkdir()
    for line in re.findall(r"^COPY (?!--from)(.*)$", dockerfile, re.MULTILINE):
        for name in line.split()[:-1]:
            assert f"!{name}" in allowed
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    run_command(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    bin_directory = tmp_path / "venv" / "bin"
    install = [BIN_DIRECTORY / "uv", "pip", "install", "--python", bin_directory / "python"]
    pure = {**os.environ, "DIKTAT_COMPILE": "0"}
    run_command(*install, "--constraint", "requirements.txt", ".[postgres]", cwd=source, env=pure)
    with ServerProcess(tmp_path / "diktat.db", command=[bin_directory / "diktat"]) as server:
        assert http_get(server.metrics_address, "/readyz")[0] == 200
    variables = set(re.findall(r"DIKTAT_\w+", dockerfile)) - {"DIKTAT_COMPILE"}
    assert variables <= {flag.envvar for flag in serve.command.params}
