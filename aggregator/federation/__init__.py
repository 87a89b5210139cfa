"""BC3E across sites that keep their votes. Messages are plain JSON values; carrying them is left
to the caller.

An item's parameters stay at its site unless several sites hold the item, and then the coordinator
keeps them. The same goes for a clustering's β. So sites may split the items, the models, or both.
"""

from aggregator.federation.coordinator import Summary, coordinate
from aggregator.federation.holdings import Holdings
from aggregator.federation.site import Site

__all__ = ["Holdings", "Site", "Summary", "coordinate"]
