"""Keeps a copy of one model's templates in memory, and reads again only the clusters that have changed."""

import datetime
from dataclasses import dataclass, field

from fanlight.gallery.index import Block, Index
from fanlight.store import templates
from fanlight.store.database import Store

CLUSTERS_AT_ONCE = 16  # in a query, whose rows take twice the memory of their vectors
MIN_SKETCHED = 15_000  # templates; fewer are compared as quickly in full


@dataclass(frozen=True, eq=False)
class _Cluster:
    """What is held of a cluster: the templates of those members who may be named, and their details by id."""

    block: Block
    names: dict[str, str]
    min_scores: dict[str, float]


@dataclass(frozen=True, eq=False)
class LoadedModel:
    """One model's templates, of everyone who may be named on one day. It starts empty, and never changes."""

    model: str
    may_sketch: bool = False
    day: datetime.date = datetime.date.min
    index: Index = field(default_factory=lambda: Index([]))
    revisions: dict[int, int] = field(default_factory=dict)  # by cluster
    clusters: dict[int, _Cluster] = field(default_factory=dict)  # not those in which nobody may be named

    def refreshed(self, store: Store, today: datetime.date) -> "LoadedModel":
        """The same model as the store now has it. It is this very object if nothing has changed."""
        with store.reading():
            revisions = templates.cluster_revisions(store, self.model)
            changed = {cluster for cluster, revision in revisions.items() if self.revisions.get(cluster) != revision}
            if self.revisions and today != self.day:  # a clock may also be set back
                changed |= templates.clusters_expiring(store, self.model, *sorted((self.day, today)))
            elif revisions == self.revisions:
                return self
            clusters = {
                cluster: self.clusters[cluster] for cluster in self.clusters.keys() & revisions.keys() - changed
            }
            clusters |= _read(store, sorted(changed), today)
        blocks = [clusters[cluster].block for cluster in sorted(clusters)]
        sketched = self.may_sketch and sum(len(block.owners) for block in blocks) >= MIN_SKETCHED
        return LoadedModel(self.model, self.may_sketch, today, Index(blocks, sketched=sketched), revisions, clusters)

    def names(self) -> dict[str, str]:
        return {person: name for cluster in self.clusters.values() for person, name in cluster.names.items()}

    def min_scores(self) -> dict[str, float]:
        """The least score, by id, of those who need more than the usual one."""
        return {person: score for cluster in self.clusters.values() for person, score in cluster.min_scores.items()}


def _read(store: Store, ids: list[int], today: datetime.date) -> dict[int, _Cluster]:
    return {
        each.cluster: _Cluster(Block(each.vectors, each.owners, each.centre, each.quality), each.names, each.min_scores)
        for start in range(0, len(ids), CLUSTERS_AT_ONCE)
        for each in templates.searchable(store, ids[start : start + CLUSTERS_AT_ONCE], today)
    }
