"""The base class of a policy that takes a batch, knows its agents, and may keep a memory."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Policy(ABC):
    """A mind written in Python. One object plays every agent of every game that it is given."""

    @abstractmethod
    def act(
        self,
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
        agents: NDArray[np.int64],
        memories: list[Any] | None,
    ) -> Any:
        """Choose for each row: return an action, or a probability for each action.

        Each argument has one row for each decision, and `agents` has the index of each row's agent.
        If the class defines `initial_memory`, `memories` has each row's memory, and whatever this
        leaves in that list comes back at the same agent's next decision. Otherwise it is None.
        """

    def initial_memory(self, agent: int) -> Any:
        """An agent's memory at its first decision of an episode."""
        return None

    @property
    def _remembers(self) -> bool:
        return type(self).initial_memory is not Policy.initial_memory
