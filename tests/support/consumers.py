"""Running the consumer finder on a staged change."""

from moot.core.subject import Source
from moot.evidence.consumers import find_consumers
from moot.subject.freeze import freeze
from moot.subject.pin import pin


def impact(repo, before, change, checkouts=()):
    repo.commit(before)
    repo.stage(change)
    return find_consumers(freeze(pin(Source(git="staged"))), [str(other.root) for other in checkouts])


def listed(found):
    return list(dict.fromkeys(consumer.path for consumer in found.consumers))


def broken(found):
    return sorted({consumer.path for consumer in found.consumers if consumer.status == "broken"})


def severities(found):
    return [finding.severity for finding in found.findings]


def is_calm(found):
    """Nothing is reported, and nothing sends the change to a full debate."""
    return not found.findings and all(consumer.change == "altered" for consumer in found.consumers)
