"""Two readings of a page in, a verdict and a diff out. No I/O."""

from typing import TYPE_CHECKING, Any

from researchbot.changes.model import Comparison, Noise, Passage, Rules, Verdict

if TYPE_CHECKING:
    from researchbot.changes.comparison import compare

__all__ = ["Comparison", "Noise", "Passage", "Rules", "Verdict", "compare"]


def __getattr__(name: str) -> Any:
    """Every command needs the models, but few need the patterns that comparing compiles."""
    if name != "compare":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from researchbot.changes.comparison import compare

    return compare
