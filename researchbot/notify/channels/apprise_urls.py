"""Reads RESEARCHBOT_NOTIFY. No message from here holds any part of a URL but its scheme."""

import logging
import os
import re
from pathlib import Path

import yaml
from apprise import Apprise, AppriseAsset, AppriseConfig, ConfigBase, LogCapture, NotifyBase

from researchbot.errors import UsageError, describe_os_error
from researchbot.sources.spelling import decode_text
from researchbot.store.files import YamlLoader, describe_yaml_error

SETTING = "RESEARCHBOT_NOTIFY"
MAX_CONFIG_BYTES = 128 * 1024

_SCHEME = re.compile(r"([a-z][a-z0-9+]{1,19})://", re.IGNORECASE)
_HELP = "see docs/alerts.md"

# Both libraries log URLs, whose paths are secrets too. We word their failures ourselves.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.WARNING)
logging.getLogger("urllib3").setLevel(logging.ERROR)


def services_of(setting: str) -> list[NotifyBase]:
    """Return a service for each URL, or each entry of the config file. Refuse a bad one."""
    # With no image, a chat message makes nobody fetch Apprise's logo.
    asset = AppriseAsset(app_id="researchbot", app_desc="researchbot", app_url="")
    asset.image_url_mask = asset.image_url_logo = ""
    setting = setting.strip().strip("'\"")
    if "://" not in setting:
        return _from_file(Path(os.path.expanduser(setting)), asset)  # noqa: PTH111 - never raises
    urls = (url.rstrip(",") for url in setting.split())
    return [_from_url(url, f"URL {n} of {SETTING}", asset) for n, url in enumerate(urls, 1)]


def _from_url(url: str, place: str, asset: AppriseAsset) -> NotifyBase:
    scheme = _SCHEME.match(url)
    if scheme is None:
        raise UsageError(f"{place} has no scheme; write a space inside a URL as %20")
    if re.search(f"[,;]{_SCHEME.pattern}", url):
        raise UsageError(f"{place} runs into another; separate them with spaces")
    service = Apprise.instantiate(url, asset=asset)
    if service is None:
        web = scheme[1].lower() in ("http", "https")
        hint = "a plain webhook starts with json:// or jsons://" if web else _HELP
        raise UsageError(f"{place} ({scheme[0]}…) is not one that Apprise understands; {hint}")
    return _usable(service, place)


def _from_file(path: Path, asset: AppriseAsset) -> list[NotifyBase]:
    text = _read_config(path)
    is_yaml = path.suffix.lower() in (".yaml", ".yml") or re.search("^urls:", text, re.MULTILINE)
    if is_yaml:
        _require_yaml(text, path)
    # Apprise passes over a line that it can't read.
    for number, line in enumerate([] if is_yaml else text.splitlines(), 1):
        is_url = "://" in line and not line.strip().startswith(("#", ";", "include "))
        if is_url and not ConfigBase.config_parse_text(line)[0]:
            raise UsageError(f"{path}, line {number}: Apprise does not understand it; {_HELP}")
    config = AppriseConfig(asset=asset, recursion=1, insecure_includes=True)
    with LogCapture(level=logging.ERROR) as errors:
        config.add_config(text, format="yaml" if is_yaml else "text")
        services = config.services()
        faults = errors.getvalue()
    if faults or not services:
        entry = re.search(r"entry #?(\d+)|line (\d+)", faults)
        fault = f"Apprise does not understand {entry[0] if entry else 'one of its entries'}"
        raise UsageError(f"{path}: {fault if faults else 'it has no URL'}; {_HELP}")
    return [_usable(one, f"channel {n} of {path}") for n, one in enumerate(services, 1)]


def _read_config(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        # What is not plainly a path may be a URL that has lost its scheme.
        is_path = path.suffix in (".yml", ".yaml", ".txt", ".conf", ".cfg") or path.is_absolute()
        fault = describe_os_error(error) if is_path else error.strerror
        raise UsageError(f"{SETTING} is neither Apprise URLs nor a file ({fault})") from None
    if len(content) > MAX_CONFIG_BYTES:
        raise UsageError(f"{path} is over {MAX_CONFIG_BYTES >> 10} KiB")
    return "\n".join(decode_text(content).splitlines())


def _require_yaml(text: str, path: Path) -> None:
    try:
        yaml.load(text, YamlLoader)
    except yaml.YAMLError as error:
        raise UsageError(f"{path}: {describe_yaml_error(error)}") from None


def _usable(service: object, place: str) -> NotifyBase:
    if not isinstance(service, NotifyBase):
        raise UsageError(f"{place} is a template; write its values in")
    if not service.enabled:
        raise UsageError(f"{place}: {service.service_name} needs a package that is not installed")
    if not 0 <= (service.port or 0) < 2**16:
        raise UsageError(f"{place} has a port that doesn't exist")
    return service
