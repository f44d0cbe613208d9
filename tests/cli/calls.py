import json

from typer.testing import CliRunner

from driftbloom.cli.app import app


def call(line, status=0):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def answer(line, status=0):
    return json.loads(call(f"{line} --json", status).stdout)
