"""What cannot be carried from Cycles to Luxel, by object."""

from collections import defaultdict
from collections.abc import Iterable


class Losses:
    def __init__(self) -> None:
        self.names: dict[str, set[str]] = defaultdict(set)
        self.known_as: dict[str, str] = {}  # For objects that the export has made, the user's own.

    def add(self, name: str, *reasons: str) -> None:
        for reason in reasons:
            self.names[reason].add(self.known_as.get(name, name))

    def lines(self) -> Iterable[str]:
        for reason, names in self.names.items():
            yield ", ".join(f'"{name}"' for name in sorted(names)) + f": {reason}"
