"""The five roles. A subclass in `EXTENSIONS` takes the place of the role that it extends."""

from researchbot.agents.roles.base import Role
from researchbot.agents.roles.extractor import Extractor
from researchbot.agents.roles.navigator import Navigator
from researchbot.agents.roles.planner import Planner
from researchbot.agents.roles.recall import Recall
from researchbot.agents.roles.verifier import Verifier

__all__ = ["Extractor", "Navigator", "Planner", "Recall", "Role", "Verifier"]
