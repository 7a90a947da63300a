"""Work out what changes, search for it once in each tree, and judge each line that is found."""

from collections.abc import Iterator, Sequence

from moot.core.subject import Subject
from moot.evidence.consumers import literals, paths, plans, symbols
from moot.evidence.consumers.edits import edits_of
from moot.evidence.consumers.impact import Impact, impact_of
from moot.evidence.consumers.names import Name, Use
from moot.evidence.consumers.search import Site
from moot.subject.tree import Tree

MOST_ALTERED = 40
"""More would not reach the list. Every removed or renamed name is searched for."""


def find_consumers(subject: Subject, checkouts: Sequence[str] = ()) -> Impact:
    """Who uses what the subject changes, in its own repository and at the HEAD of each checkout."""
    sites = [Site.of_checkout(checkout) for checkout in dict.fromkeys(checkouts)]
    base = head = None
    if trees := subject.trees:
        base, head = Tree(trees.root, trees.base), Tree(trees.root, trees.head)
        sites.insert(0, Site(head))
    names = _changed_names(subject, base, head) if sites else []
    documents = {file.path for file in subject.files if plans.is_plan(file)}
    uses = [
        use
        for site in sites
        for use in _uses(names, site)
        if use.sureness and (use.checkout or use.mention.path not in documents)
    ]
    return impact_of(uses, {site.checkout: site.tree for site in sites})


def _changed_names(subject: Subject, base: Tree | None, head: Tree | None) -> list[Name]:
    edits = edits_of(subject, base, head)
    moves = {file.path: "" for file in subject.files if file.status == "deleted"}
    moves |= {file.old_path: file.path for file in subject.files if file.status == "renamed"}
    remaining = None
    if base and head and base.oid != head.oid:
        remaining = head.blobs
        skipped = {file.path for file in subject.skipped} & base.blobs.keys()  # a deleted image has users too
        moves = {old: moves.get(old, "") for old in sorted(moves.keys() | skipped) if old not in remaining}
    found = [*symbols.changed(edits), *paths.changed(moves, remaining), *literals.changed(edits)]
    found += [name for file in subject.files if plans.is_plan(file) for name in plans.changed(file.text)]
    names = sorted(dict.fromkeys(found), key=lambda name: -name.weight)
    altered = [name for name in names if name.change == "altered"]
    return [name for name in names if name.change != "altered"] + altered[:MOST_ALTERED]


def _uses(names: Sequence[Name], site: Site) -> Iterator[Use]:
    if not names:
        return
    mentions = site.mentions(names)
    site.load(
        path
        for name in names
        if name.kind in symbols.KINDS
        for path in symbols.reachable(name, mentions[name.needle])
    )
    for name in names:
        judge = symbols if name.kind in symbols.KINDS else paths if name.kind in paths.KINDS else literals
        yield from judge.uses(name, mentions[name.needle], site)
