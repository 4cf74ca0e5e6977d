"""An Apprise config file, however its lines end."""

import pytest

from researchbot.notify.channels.apprise_urls import services_of


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_line_is_a_channel(tmp_path, end):
    path = tmp_path / "channels.txt"
    path.write_bytes(f"fees = json://127.0.0.1/a{end}json://127.0.0.1/b{end}".encode())
    assert [service.fullpath for service in services_of(str(path))] == ["/a", "/b"]
