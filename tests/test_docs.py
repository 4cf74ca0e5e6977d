"""The manual keeps up with the program."""

import re
import shlex

import click
import pytest
from scrapy.settings import default_settings

from researchbot import settings
from researchbot.cli import COMMANDS, main
from researchbot.spiders.loader import SPIDERS, SpiderLoader
from tests.conftest import PROJECT

PAGES = {
    path: path.read_text() for path in [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]
}
MANUAL = "\n".join(PAGES.values())
SOURCE = "\n".join(path.read_text() for path in (PROJECT / "researchbot").rglob("*.py"))


def command_named(words):
    """Return the command that these words call, and the words after its name."""
    command = main
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command, words = command.get_command(None, words[0]), words[1:]
    return command, words


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented(name, cli):
    assert f"| `{name}" in PAGES[PROJECT / "docs/commands.md"]
    for subcommand in getattr(command_named([name])[0], "commands", ()):
        assert f"{name} {subcommand}" in MANUAL
    assert cli(name, "--help").stdout.startswith("Usage:")


def test_every_command_module_is_a_command():
    modules = (PROJECT / "researchbot/cli").glob("*.py")
    assert {m.stem for m in modules if re.search(r"^def command\b", m.read_text(), re.M)} == set(
        COMMANDS
    )


def test_every_setting_of_ours_and_every_variable_is_documented():
    names = set(vars(settings)) | set(re.findall(r'(?:environ\.get\(|envvar=)"(\w+)"', SOURCE))
    for spider in SPIDERS:
        names |= set(SpiderLoader().load(spider).custom_settings)
    ours = {name for name in names if name.isupper() and not hasattr(default_settings, name)}
    assert len(ours) > 10
    assert {
        name for name in ours if f"`{name}`" not in PAGES[PROJECT / "docs/settings.md"]
    } == set()


@pytest.mark.parametrize("spider", SPIDERS)
def test_every_spider_argument_is_documented(spider):
    internal = {"episode"}  # How the server hands a queued episode to its process.
    names = set(SpiderLoader().load(spider).Arguments.model_fields) - internal
    assert {name for name in names if not re.search(rf"`{name}`|-a {name}=", MANUAL)} == set()


def test_the_examples_use_only_commands_and_flags_that_exist():
    examples = re.findall(
        r"^researchbot ([a-z]+\b[^\n]*)",
        "\n".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.S)),
        re.M,
    )
    assert len(examples) > 25
    for example in examples:
        command, words = command_named(shlex.split(example, comments=True))
        assert command is not None, example
        flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        assert {w.strip("[]") for w in words if re.match(r"\[?--?[a-zA-Z]", w)} <= flags, example


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                slugs = {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
                assert anchor in slugs, (page.name, target, anchor)
