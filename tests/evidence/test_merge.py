from hypothesis import given
from hypothesis import strategies as st

from moot.core.finding import Finding, Spot, tool_finding
from moot.evidence.merge import group

EMPTY = "averagePrice divides by the item count, so an empty cart raises ZeroDivisionError."
EMPTY_AGAIN = "With an empty cart the count is zero and average_price crashes on the division."
ROUNDING = "averagePrice uses floor division, which drops the cents from the result."
INJECTION = "The search term is interpolated into the SQL string, which allows injection."


def said(source, claim, line=10, path="cart.py"):
    return Finding(claim=claim, path=path, line=line, sources=tuple(source), severity="high", probability=0.5)


def test_two_wordings_of_one_defect_merge_even_with_nothing_else_to_compare():
    assert group([said("a", EMPTY), said("b", EMPTY_AGAIN)]) == [[0, 1]]


def test_two_defects_on_one_line_stay_apart():
    assert group([said("a", EMPTY), said("b", ROUNDING)]) == [[0], [1]]
    findings = [said("a", EMPTY), said("a", ROUNDING), said("b", INJECTION), said("c", EMPTY_AGAIN)]
    assert group(findings) == [[0, 3], [1], [2]]


def test_one_source_repeats_itself_only_nearly_word_for_word_and_in_one_place():
    assert group([said("a", EMPTY), said("a", EMPTY_AGAIN)]) == [[0], [1]]
    assert group([said("a", EMPTY), said("a", EMPTY, path="order.py")]) == [[0], [1]]
    assert group([said("ab", EMPTY), said("a", EMPTY)]) == [[0, 1]]


def test_one_slip_made_in_two_places_stays_two_findings():
    findings = [said(source, EMPTY, path=path) for source in "abc" for path in ("cart.py", "order.py")]
    assert group(findings) == [[0, 2, 4], [1, 3, 5]]


def test_omissions_merge_by_wording_alone():
    claims = ["The plan has no rollback step for the migration.", "No rollback is planned for the migration."]
    assert group([said(s, claim, None, "") for s, claim in zip("ab", claims, strict=True)]) == [[0, 1]]


def test_a_tools_findings_stay_apart_but_a_seat_may_join_one():
    spot = Spot(path="cart.py", line=10, end_line=10, excerpt="", excerpt_line=10)
    alerts = [
        tool_finding("ruff", f"Undefined name `{n}` (F821)", "high", 0.9, "", spot) for n in ("tax", "fee")
    ]
    assert group([*alerts, said("a", "The name fee is undefined.")]) == [[0], [1, 2]]


def test_two_thousand_findings():
    findings = [
        said(source, f"{n} {n + 1000} {n + 2000} {word}", path=f"module_{n // 2}.py")
        for n in range(1000)
        for source, word in (("a", "fails"), ("b", "breaks"))
    ]
    assert group(findings) == [[n, n + 1] for n in range(0, 2000, 2)]


CLAIMS = st.sampled_from([EMPTY, EMPTY_AGAIN, ROUNDING]) | st.text()


@given(
    st.lists(st.builds(said, st.text("abc"), CLAIMS, st.none() | st.integers(), st.text("xy", max_size=1)))
)
def test_the_groups_are_an_ordered_partition(findings):
    groups = group(findings)
    assert sorted(index for members in groups for index in members) == list(range(len(findings)))
    assert groups == sorted(map(sorted, groups))
