import sys

from diktat_cli.main import main


def test_missing_mcp_extra_prints_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert main(["mcp"]) == 1
    expected_error = "diktat: This command needs the MCP SDK: pip install 'diktat[mcp]'.\n"
    assert capsys.readouterr() == ("", expected_error)


def test_key_flag_requires_server_flag(capsys):
    assert main(["mcp", "--key", "hunter2"]) == 2
    out, err = capsys.readouterr()
    assert "--key and --as require --server" in err
    assert "hunter2" not in out + err
