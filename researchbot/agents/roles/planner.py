"""The planner role: chooses a strategy and its execution graph. It fetches nothing."""

from researchbot.agents.memory.models import Plan
from researchbot.agents.requests import MakePlan
from researchbot.agents.roles.base import Role
from researchbot.agents.strategies.planning import make_plan
from researchbot.text import plural


class Planner(Role):
    name = "planner"

    async def plan(self, request: MakePlan) -> Plan:
        policy, sites = self._policy, request.sites
        plan = make_plan(policy.task, policy.choices, request.history, sites, policy.random)
        policy.decide(
            "planner",
            "CHOOSE_STRATEGY",
            plan.confidence,
            plan.rationale,
            target=plan.strategy,
            observation=f"a task of the kind {plan.signature}",
            alternatives=plan.alternatives,
            fallback=plan.alternatives[0].name if plan.alternatives else None,
            memory=[
                f"{row.strategy} on {row.site}: reward {row.reward:.2f} "
                f"in {plural(row.episodes, 'episode')}"
                for row in request.history
                if row.signature == plan.signature and row.site in sites
            ][:10],
            tools=plan.tools,
        )
        steps = [step.model_dump(include={"id", "next", "fallback"}) for step in plan.steps]
        self._report("coordinator", "execution_graph", strategy=plan.strategy, steps=steps)
        return plan
