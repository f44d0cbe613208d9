"""The searches, by what they are for."""

from driftbloom.experiments.discovery.behaviours import BehaviourSearch
from driftbloom.experiments.discovery.objects import ObjectSearch
from driftbloom.experiments.discovery.search import Search

SEARCHES: dict[str, type[Search]] = {it.NAME: it for it in (BehaviourSearch, ObjectSearch)}
