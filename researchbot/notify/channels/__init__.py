"""Where events go. A new kind of channel is one file here, and one line in `delivery`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from researchbot.notify.outbox import Outbox


@dataclass
class DeliveryReport:
    """How much a channel was sent, how much it was not, and why."""

    delivered: int = 0
    waiting: int = 0
    problem: str | None = None


class Channel(ABC):
    name: str
    """What messages call it. It holds no secret."""
    noun = "alert"
    """What it is sent."""
    queue: str | None = None
    """The id of its queue in the outbox, unless it keeps its state another way."""

    @abstractmethod
    def deliver(self, outbox: Outbox) -> DeliveryReport:
        """Send whatever it lacks. This blocks."""

    @abstractmethod
    def test(self) -> str | None:
        """Try the channel, and return what is wrong with it, if anything."""
