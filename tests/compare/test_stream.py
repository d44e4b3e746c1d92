"""spatter_bench's reader passes the same cases."""

import json
import re
from pathlib import Path

import pytest
from spatter_compare.errors import InputError
from spatter_compare.inputs.stream import read_stream

LOGS = json.loads((Path(__file__).parents[1] / "stream_logs.json").read_text())


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_each_log_gives_its_rate_or_its_error(tmp_path, capfd, log):
    (tmp_path / "s.txt").write_text(log["text"])
    if "error" in log:
        with pytest.raises(InputError, match=re.escape(log["error"])):
            read_stream(str(tmp_path / "s.txt"))
        return
    assert read_stream(str(tmp_path / "s.txt")) == log["rate"]
    said = capfd.readouterr().err
    assert log["warning"] in said if "warning" in log else said == ""
