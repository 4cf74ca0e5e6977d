"""The five roles. In multi mode each stands behind its extension, and is reached by messages."""

from dataclasses import dataclass
from typing import Self

from researchbot.agents.extractor import Extractor
from researchbot.agents.memory.lessons import Memory
from researchbot.agents.navigator import Navigator
from researchbot.agents.planner import Planner
from researchbot.agents.policy import Policy
from researchbot.agents.recall import Recall
from researchbot.agents.verifier import Verifier


@dataclass
class Team:
    planner: Planner
    navigator: Navigator
    extractor: Extractor
    verifier: Verifier
    memory: Recall

    @classmethod
    def assemble(cls, policy: Policy, memory: Memory | None) -> Self:
        recall = Recall(policy, memory)
        navigator = Navigator(policy, recall.routes)
        return cls(Planner(policy), navigator, Extractor(policy), Verifier(policy), recall)
