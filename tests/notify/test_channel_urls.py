"""RESEARCHBOT_NOTIFY as people mistype it. Nothing is sent."""

import pytest

from researchbot.errors import UsageError
from researchbot.notify.delivery import channels_of
from researchbot.runtime.launch import project_settings
from tests.support.channels import SECRET

GOOD = f"json://127.0.0.1:9/{SECRET}"


def channels(setting, **more):
    return channels_of(project_settings({"RESEARCHBOT_NOTIFY": str(setting), **more}))


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        (f"{GOOD} slack://{SECRET}", "URL 2 of"),
        (f"http://127.0.0.1:9/{SECRET}", "starts with json://"),
        (f"json://127.0.0.1:99999/{SECRET}", "a port that"),
        ("~no-such-user/a.yml", "No such file"),
        (f"{GOOD} {SECRET}", "no scheme"),
        (f"{GOOD},{GOOD}", "separate them with spaces"),
        (f"me:{SECRET}@127.0.0.1", "neither Apprise URLs nor a file"),
    ],
)
def test_a_bad_url_is_refused_without_its_secret(setting, said):
    with pytest.raises(UsageError, match=said) as refusal:
        channels(setting)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.txt", f"{GOOD}\nfees=nosuch://{SECRET}", "line 2"),
        ("a.txt", "# Nothing yet", "no URL"),
        ("a.yml", f"urls:\n  - {GOOD}\n  - slack://{SECRET}", "entry #2"),
        ("a.yml", f"urls:\n  - {GOOD}\n  - nosuch://{SECRET}", "does not understand"),
        ("a.yml", f"urls:\n\t- {GOOD}", "line 2"),
    ],
)
def test_a_config_file_with_one_bad_entry_is_refused(tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=said) as refusal:
        channels(tmp_path / name)
    assert SECRET not in str(refusal.value)


def test_a_url_that_is_listed_twice_is_one_channel(tmp_path):
    entries = "".join(f"  - {GOOD}:\n      tag: {tag}\n" for tag in ("fees", "News"))
    (tmp_path / "a.yaml").write_text(f"urls:\n{entries}")
    assert [channel.tags for channel in channels(tmp_path / "a.yaml")] == [{"fees", "news"}]
    assert len(channels(f"'{GOOD}, {GOOD} {GOOD}2'")) == 2


def test_an_unknown_digest_is_refused():
    with pytest.raises(UsageError, match="RESEARCHBOT_DIGEST must be run or daily"):
        channels(GOOD, RESEARCHBOT_DIGEST="weekly")
