"""Two readings of a page in, a verdict and a diff out. No I/O."""

from researchbot.changes.comparison import compare
from researchbot.changes.model import Comparison, Noise, Passage, Rules, Verdict

__all__ = ["Comparison", "Noise", "Passage", "Rules", "Verdict", "compare"]
