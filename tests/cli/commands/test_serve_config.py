"""`diktat serve --config` and `--print-config`."""

import re
import tomllib
from dataclasses import fields, replace
from pathlib import Path

import pytest

from diktat_cli.commands import serve
from diktat_cli.config_file import MAX_BYTES
from diktat_cli.main import main
from diktat_server import Config, Limits

SECRET = "hunter2-hunter2-hunter2"


def get_variable(key):
    return f"DIKTAT_{key.upper().replace('-', '_')}"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "etc").mkdir()
    return tmp_path / "etc" / "diktat.toml"


@pytest.fixture
def run_serve(monkeypatch, tmp_path):
    """Return a function that runs the command and returns the arguments passed to `serve`."""
    calls = []
    monkeypatch.setattr(serve, "serve", lambda *arguments: calls.append(arguments))
    monkeypatch.chdir(tmp_path)

    def run(*flags):
        assert main(["serve", *map(str, flags)]) == 0
        return calls.pop()

    return run


@pytest.fixture
def print_config(capsys):
    def run(*flags):
        assert main(["serve", "--print-config", *flags]) == 0
        return capsys.readouterr().out

    return run


def test_every_field_of_config_has_a_flag():
    assert {item.name for item in fields(Config)} <= {item.name for item in serve.command.params}


def test_flag_overrides_variable_which_overrides_file(run_serve, file, monkeypatch):
    file.write_text(
        'heartbeat = "1s"\nlobby-expiry = 2\nmatch_expiry = 3.5\nweb = "off"\nlog-level = "debug"\n'
        'api-key = "one"\nallow-origin = ["a", "b"]\ntls-key = ""\npublic-grpc-port = 443\n'
        "[limits]\nstreams = 1\nCaller-Lobbies = 2\n"
    )
    monkeypatch.setenv("DIKTAT_CONFIG", str(file))
    monkeypatch.setenv("DIKTAT_HEARTBEAT", "10")
    monkeypatch.setenv("DIKTAT_LOBBY_EXPIRY", "20")
    config = Config(
        heartbeat=100,
        lobby_expiry=20,
        match_expiry=3.5,
        web=None,
        api_keys=("one",),
        allowed_origins=("a", "b"),
        public_grpc_port=443,
        limits=Limits(streams=9, caller_lobbies=2),
    )
    assert run_serve("--heartbeat", "100", "--limit", "streams=9") == (config, "debug", None)


def test_only_config_file_paths_resolve_relative_to_the_file(run_serve, file):
    file.write_text('store = "a.db"\npack = ["prague", "b.toml"]\ntls-cert = "/c.pem"\n')
    config, *_ = run_serve("--config", "etc/diktat.toml", "--tls-key", "d.pem")
    assert config.store == str(file.parent / "a.db")
    assert config.packs == ("prague", str(file.parent / "b.toml"))
    assert (config.tls_cert, config.tls_key) == ("/c.pem", "d.pem")
    file.write_bytes(b'\xef\xbb\xbf\r\nstore = "postgresql://db/diktat"\r\n')
    assert run_serve("--config", file)[0].store == "postgresql://db/diktat"


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        ('lisen = "a:1"', "There is no setting 'lisen'. Did you mean 'listen'?"),
        ('config = "other.toml"', "There is no setting 'config'."),
        ("[limit]\nstreams = 1", "Did you mean 'limits'?"),
        ("streams = 1", "It belongs under [limits]."),
        ('[limits]\nweb = "off"', "There is no limit 'web'. It belongs above [limits]."),
        ("[limits]\nstream = 1", "There is no limit 'stream'. Did you mean 'streams'?"),
        ("[limits]\nstreams = true", "limits.streams must be an integer, got a boolean."),
        ("[limits]\nstreams = 0", "The limit streams must be from 1"),
        ("limits = 3", "limits must be a table, got an integer."),
        ("web = false", "web must be a string, got a boolean."),
        ('public-grpc-port = "443"', "public-grpc-port must be an integer, got a string."),
        (f'admin-token = ["{SECRET}"]', "admin-token must be a string, got an array."),
        ("api-key = [1]", "api-key must be a string, got an integer."),
        ("heartbeat = 00:00:15", "heartbeat must be a string, got a date or time."),
        ("heartbeat = nan", "heartbeat: expected a time from 0.05s"),
        ('required-secrets = ["api-keys"]', "must list only store, api-key, admin-token."),
        ("\n", "The file must not be empty."),
        ("api-key = []", "api-key must not be blank."),
        ('api-key = [""]', "api-key must not be blank."),
        ('log-level = "loud"', "log-level: 'loud' is not one of"),
        ('store = "a\\u0000"', "store must not contain a null character."),
        ('tls-key = "a"\ntls_key = "b"', "tls-key is given twice."),
        (f"\nadmin-token = {SECRET}", "not valid TOML: Invalid value (at line 2, column 15)."),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ("#" * (MAX_BYTES + 1), "at most 1,048,576 bytes"),
        ("# é", "must be encoded in UTF-8."),
    ],
    ids=lambda text: text[:24],
)
def test_invalid_config_file_error_names_the_cause(file, capsys, content, expected_error):
    file.write_text(content, encoding="latin-1")
    assert main(["serve", "--print-config", "--config", str(file)]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith(f"diktat: {file}: ")
    assert expected_error in err
    assert SECRET not in err


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--trusted-caller loopback",
        "--web off --keep-finished forever --heartbeat 0.25 --lobby-expiry 1.5h --limit streams=7 "
        '--pack prague --pack /é"\x1b.toml --public-grpc-port 443 --log-format json',
    ],
)
def test_printed_config_round_trips(run_serve, print_config, file, tmp_path, flags):
    file.write_text(print_config(*flags.split()), encoding="utf-8")
    config, *logging = run_serve(*flags.split())
    absolute = replace(config, store=str(tmp_path / "diktat.db"))
    assert run_serve("--config", file) == (absolute, *logging)
    assert not (tmp_path / "diktat.db").exists()


@pytest.mark.parametrize(
    ("url", "expected_store"),
    [
        (f"postgresql://me:{SECRET}@db:5/d?notify=off", "postgresql://me@db:5/d?notify=off"),
        (f"postgres://db:5/d?pass%77ord={SECRET}&sslpassword={SECRET}", "postgres://db:5/d"),
        (f"postgresql://me:a@{SECRET}@db/d", None),
        (f"postgresql://me:{SECRET}/a@db/d", None),
        (f"postgresql://db?password=a@{SECRET}", None),
        (f"host=db password={SECRET}", None),
    ],
)
def test_no_secret_is_printed(print_config, url, expected_store):
    text = print_config("--store", url, "--api-key", SECRET, "--admin-token", SECRET)
    assert SECRET not in text
    assert tomllib.loads(text).get("store") == expected_store
    variables = ["DIKTAT_STORE", "DIKTAT_API_KEY", "DIKTAT_ADMIN_TOKEN"]
    assert re.findall(r"^# .*(DIKTAT_\w+)", text, re.MULTILINE) == variables


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("api-key", SECRET),
        ("admin-token", SECRET),
        ("store", f"postgresql://me:{SECRET}@db/d"),
        ("store", f"postgresql://me:a@{SECRET}@db/d"),
    ],
)
def test_a_printed_file_requires_the_secrets_that_it_omits(
    run_serve, print_config, file, capsys, monkeypatch, key, value
):
    file.write_text(print_config(f"--{key}", value))
    assert print_config("--config", str(file)).startswith(file.read_text().partition("listen")[0])
    assert main(["serve", "--config", str(file)]) == 1
    assert f"Set {get_variable(key)}." in capsys.readouterr().err
    monkeypatch.setenv(get_variable(key), value)
    config, *_ = run_serve("--config", file)
    assert value in (*config.api_keys, config.admin_token, config.store)


def test_a_file_printed_by_0_2_0_loads_and_requires_its_api_keys(run_serve, capsys):
    file = Path(__file__).with_name("printed-by-0.2.0.toml")
    config, *_ = run_serve("--config", file, "--api-key", SECRET)
    assert (config.trusted_callers, config.default_pack) == (("127.0.0.0/8", "::1"), "prague")
    assert (config.registration, config.limits.caller_lobbies) == (False, 7)
    assert main(["serve", "--config", str(file)]) == 1
    assert "Set DIKTAT_API_KEY." in capsys.readouterr().err


@pytest.mark.parametrize("blank", ["", " "])
@pytest.mark.parametrize(
    "key",
    [
        *("config", "store", "tls-cert", "api-key", "registration"),
        *("lobby-expiry", "match-expiry", "keep-finished"),
    ],
)
def test_a_blank_value_never_selects_an_unsafe_default(
    run_serve, file, capsys, monkeypatch, key, blank
):
    assert main(["serve", f"--{key}", blank]) in (1, 2)
    file.write_text(f'{key} = "{blank}"')
    assert main(["serve", "--config", str(file)]) == 1
    assert key in capsys.readouterr().err.splitlines()[-1]
    monkeypatch.setenv(get_variable(key), blank)
    assert main(["serve"]) == 1
    assert f"{get_variable(key)} must not be blank" in capsys.readouterr().err


def test_a_blank_value_selects_a_safe_default(run_serve, file, monkeypatch):
    file.write_text('admin-token = " "\ntrusted-caller = []\ntrusted-proxy = ""\nworkers = ""')
    monkeypatch.setenv("DIKTAT_LISTEN", "")
    assert run_serve("--config", file)[0] == Config()


def test_documented_config_file_loads(run_serve, file):
    page = (Path(__file__).parents[3] / "docs/operations.md").read_text("utf-8")
    file.write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    config, *_ = run_serve("--config", file)
    assert (config.listen, config.limits.caller_lobbies) == ("0.0.0.0:50051", 10)
