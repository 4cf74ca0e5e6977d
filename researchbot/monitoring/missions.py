"""Missions: the tools that a run of the monitor may use, and how many steps a source may take."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from researchbot.errors import UsageError, describe_invalid
from researchbot.store.files import YamlLoader, describe_yaml_error

BUILT_IN = "monitor_sources"

ToolName = Literal[
    "get_sources_pending_initial",
    "get_sources_due_for_check",
    "check_source_for_changes",
    "update_source_monitoring_metadata",
    "create_initial_acquisition_issue",
    "create_content_update_issue",
    "report_source_access_problem",
]


class Mission(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    version: Literal[1] = 1
    goal: str = ""
    constraints: list[str] = []
    allowed_tools: list[ToolName]
    max_steps: int = Field(50, ge=1)


def _folder() -> Path:
    return Path("config", "missions")


def mission_names() -> list[str]:
    return sorted({BUILT_IN, *(path.stem for path in _folder().glob("*.yaml"))})


def load_mission(name: str) -> Mission:
    """Read a file, or config/missions/NAME.yaml, or else the mission that ships in the package."""
    places = [Path(name), _folder() / f"{name}.yaml"]
    if path := next((place for place in places if place.is_file()), None):
        content = path.read_bytes()
    elif name == BUILT_IN:
        content = files("researchbot.monitoring").joinpath(f"{BUILT_IN}.yaml").read_bytes()
    else:
        raise UsageError(f"there is no mission {name!r}; there is {', '.join(mission_names())}")
    try:
        return Mission.model_validate(yaml.load(content, YamlLoader))
    except yaml.YAMLError as error:
        raise UsageError(f"{path}: {describe_yaml_error(error)}") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {describe_invalid(error)}") from None
