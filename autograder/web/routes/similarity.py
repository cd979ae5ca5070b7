"""The pairs of submissions that are alike, and each pair side by side."""

from fastapi import Response

from autograder.web.request import SignedIn
from autograder.web.routing import PageRouter

router = PageRouter(prefix="/staff/similarity")


@router.get("")
def similarity_page(request: SignedIn) -> Response:
    return _ranking(request, pair_is_missing=False)


@router.get("/pair")
def pair_page(request: SignedIn, first: str = "", second: str = "") -> Response:
    """A link that was kept may be opened before the server has compared anything."""
    if found := request.served.similarity.side_by_side(first, second):
        return request.page("similarity_pair.html", pair=found[0], rows=found[1])
    return _ranking(request, pair_is_missing=True)


def _ranking(request: SignedIn, pair_is_missing: bool) -> Response:
    progress, section = request.served.similarity.progress(request.book), request.section
    pairs = [
        pair
        for pair in (progress.report.pairs if progress.report else [])
        if not section or section in (*pair.first.sections, *pair.second.sections)
    ]
    response = request.page(
        "similarity.html", progress=progress, pairs=pairs, pair_is_missing=pair_is_missing
    )
    if progress.under_way:
        response.headers["Refresh"] = "3"
    return response
