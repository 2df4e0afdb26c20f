"""Whether a walk has every row of the listing: by its pages, its pager and its stated counts."""

from collections.abc import Callable, Iterator

from wrapper.scraping.folder import Extent
from wrapper.scraping.walk import ListingVisit, Walk

FAR_FEWER = 0.7  # of a full page's rows; a site may leave out an item or two that it has just withdrawn
MAX_LOOKS = 3  # walks along one listing; one that keeps changing will not hold still
NO_SECOND_LOOK = "A second look, which would show rows that slipped between the pages, failed."
KEEPS_CHANGING = "The listing kept changing while it was read, so rows may have slipped between its pages."


def steady_walk(walk_anew: Callable[[], Walk], first: Walk) -> tuple[Walk, list[str]]:
    """Return the walk to make the table from, and why it may lack rows.

    When an item is deleted from a page that was read, the next page's first row slips back onto it unseen.
    Only a stated count or a second look shows that.
    """
    walk = first
    for _ in range(MAX_LOOKS - 1):
        if len(walk.visits) == 1 or walk.is_cut_short or _is_confirmed(walk) or any(_failed_pages(walk)):
            return walk, gaps_in(walk)
        again = walk_anew()
        if failures := list(_failed_pages(again)):
            return walk, [*gaps_in(walk), f"{NO_SECOND_LOOK} {failures[0]}"]
        earlier, walk = walk, again
        if not _shows_a_slip(earlier, walk):
            return walk, gaps_in(walk)
    return walk, [] if _is_confirmed(walk) else [KEEPS_CHANGING, *gaps_in(walk)]


def _shows_a_slip(earlier: Walk, later: Walk) -> bool:
    """Return whether a page, other than the last, now ends in a row that the earlier walk never saw."""
    seen = {card.steady for card in earlier.cards()}
    return any(later.pages.cards(visit.page)[-1].steady not in seen for visit in later.good[:-1])


def _stated_counts(walk: Walk) -> set[int]:
    """A count that one page can hold may be that page's own."""
    counts = (visit.page.stated.results for visit in walk.good)
    return {count for count in counts if count and count > walk.page_size}


def _count_rows(walk: Walk) -> int:
    return sum(1 for _ in walk.cards())


def _is_confirmed(walk: Walk) -> bool:
    return _stated_counts(walk) == {_count_rows(walk)}


def gaps_in(walk: Walk) -> list[str]:
    """Return a sentence for each reason why rows may be lacking."""
    if _is_confirmed(walk):
        return []
    if walk.is_cut_short:
        return list(_failed_pages(walk))
    gaps = [*_failed_pages(walk), *_unread_rows(walk), *_unfollowed_control(walk), *_broken_promise(walk)]
    gaps += (gap for visit in walk.good for gap in visit.page.gaps)
    stated, count = max(_stated_counts(walk), default=0), _count_rows(walk)
    if stated > count:
        gaps.append(f"The listing says that it has {stated:,} results, and {count:,} were read.")
    pages = max((visit.page.stated.pages or 0 for visit in walk.good), default=0)
    if not gaps and pages > (last := max((visit.number for visit in walk.good), default=0)):
        gaps.append(f"The listing says that it has {pages:,} pages, and no link led past page {last:,}.")
    return gaps


def limit_reached(max_pages: int) -> str:
    return f"The limit on pages, {max_pages:,}, is reached. Raise it to go on."


def _said_of(visit: ListingVisit, words: str) -> str:
    return f"Page {visit.number} of the listing, {visit.address.url}, {words}"


def _failed_pages(walk: Walk) -> Iterator[str]:
    for visit in walk.visits:
        if visit.problem and not (visit.is_guessed or _lies_past_the_end(walk, visit)):
            yield _said_of(visit, f"{visit.problem}.")
        elif visit.page.is_broken_off:
            yield _said_of(visit, "broke off before its end.")


def _lies_past_the_end(walk: Walk, visit: ListingVisit) -> bool:
    """Many sites let their last page link on, to a page that is missing, empty or the last one again."""
    if not walk.good or any(good.number > visit.number for good in walk.good):
        return False
    if visit.repeats_the_last and len(walk.good) > 1:
        return True
    is_linked = any(number >= visit.number for number in walk.linked)
    return visit.may_be_the_end and not is_linked


def _unread_rows(walk: Walk) -> Iterator[str]:
    """What stands among the rows of a full page is an advert, and no row."""
    for visit in walk.good:
        is_full = len(walk.good) > 1 and visit.page.rows == walk.page_size
        if visit.page.unread and not is_full:
            yield _said_of(visit, f"may have rows that were not read. {visit.page.unread}")
    *earlier, _ = sorted(walk.good, key=lambda visit: visit.number)
    short = [visit for visit in earlier if visit.page.rows < walk.page_size]
    for visit in short if len(short) == 1 else ():  # where several are short, the site fills pages unevenly
        if visit.page.rows <= FAR_FEWER * walk.page_size and not visit.page.is_broken_off:
            yield _said_of(visit, f"has {visit.page.rows} rows, where the others have {walk.page_size}.")


def _unfollowed_control(walk: Walk) -> Iterator[str]:
    """A pager that has led on by addresses ends in a control that does nothing."""
    last = max(walk.good, key=lambda visit: visit.number, default=None)
    if not (last and last.page.control):
        return
    control = last.page.control
    if control.loads_more or len(walk.good) == 1:
        advice = "--render presses it, unless it sends a form." if control.can_be_pressed else ""
        yield _said_of(last, f"has {control.description} that only a script can follow. {advice}").rstrip()


def _broken_promise(walk: Walk) -> Iterator[str]:
    """An API may offer a next page that is empty. Any other end after that offer means rows were missed."""
    last, end = walk.good[-1], walk.visits[-1]
    is_empty = end.page.digest and not end.page.rows
    if last.page.promises_more and not is_empty and not any(_failed_pages(walk)):
        yield _said_of(last, "says that there is more, but no further page could be had.")


def lost_pager(walk: Walk, before: Extent) -> list[str]:
    """Return a gap if a listing that had several pages has one full one now, and nothing confirms that."""
    last = walk.good[-1]
    is_confirmed = last.page.stated.results == last.page.rows or last.page.stated.pages == 1
    is_full = last.page.rows > FAR_FEWER * before.page_size
    has_shrunk = len(walk.visits) <= 1 < before.pages and not walk.is_cut_short
    if not (has_shrunk and is_full) or is_confirmed:
        return []
    return [
        _said_of(
            last,
            f"shows no pager, though an earlier run read {before.pages:,} pages. "
            "If that is right, delete the folder `crawl` beside the wrappers.",
        )
    ]
