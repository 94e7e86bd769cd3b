"""How labels and bins are spelled, ordered and matched."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..arrays import Ints
from ..errors import InputError
from ..reading.clock import clock_text
from ..reading.wording import listed, quoted
from .cuts import cut_number

BLANK_LABEL = "(blank)"
POOLED_LABEL = "(rare labels)"
# A bin, by whether its lower and its upper end fall above their cuts.
_BETWEEN = {
    (False, False): "{} to {}",
    (True, True): "{} to < {}",
    (True, False): "≥ {} to {}",
    (False, True): "> {} to < {}",
}
# Pairs of labels that say the same. An F or a 0 alone could mean anything, so there is no chain.
_SAME_TRUTHS = [
    (("true", "false"), ("1", "0")),
    (("true", "false"), ("t", "f")),
    (("true", "false"), ("yes", "no")),
    (("yes", "no"), ("y", "n")),
]
TRUTH_WORDS = sorted({word for pairs in _SAME_TRUTHS for pair in pairs for word in pair})


def label_text(value: object) -> str:
    """A value as a label, so that a code is the same whether it was read as 1 or as 1.0."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


@lru_cache(maxsize=4096)
def loose(text: str) -> str:
    """What is left of a name or label without the differences that retyping brings."""
    text = " ".join(text.split()).casefold()
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.0+)?", text):
        text = text.replace(",", "")
    if percent := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", text):  # as a workbook holds it
        text = f"{float(percent[1]) / 100:.15g}"
    # 10.000 may be ten or ten thousand, so it is taken for neither.
    number = re.fullmatch(r"(-?)(?![1-9]\d{0,2}\.000$)0*(\d+)(?:[.,]0+)?", text)
    return number[1] + number[2] if number else text


@lru_cache(maxsize=4096)
def natural_order(text: str) -> tuple[list[str | int], str]:
    """A sort key that puts "2" before "10"."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text


def match(wanted: Sequence[str], offered: Sequence[str], key: Callable[[str], str] = loose) -> Ints:
    """The position in `offered` of each wanted text, or -1.

    An exact match wins. Failing that, one with the same `key` counts if it is the only one, and
    then another spelling of true or false, if both are offered.
    """
    exact = {text: position for position, text in enumerate(offered)}
    found = np.array([exact.get(text, -1) for text in wanted], dtype=np.int64)
    if (found < 0).any():
        similar: dict[str, int] = {}
        for position, text in enumerate(map(key, offered)):
            similar[text] = -1 if text in similar else position
        spelled = similar.copy()
        for pairs in _SAME_TRUTHS:
            for ours, theirs in (pairs, pairs[::-1]):
                if set(ours) <= spelled.keys():
                    for known, other in zip(ours, theirs, strict=True):
                        similar.setdefault(other, spelled[known])
        for missing in np.flatnonzero(found < 0).tolist():
            found[missing] = similar.get(key(wanted[missing]), -1)
    return found


def find_label(wanted: object, offered: Sequence[str], opening: str) -> int:
    """As `match`, for one that must be there. `opening` begins the message if it is not."""
    if (text := label_text(wanted)) in offered:
        return offered.index(text)
    if (at := int(match([text], offered)[0])) < 0:
        raise InputError(f"{opening} {quoted(text)}. Choose from {listed(offered, 30)}.")
    return at


def bin_labels(cuts: Sequence[float], clock: bool = False) -> tuple[str, ...]:
    """Bins in the column's own units. Each holds its upper end, unless it says "<"."""
    if not len(cuts):
        return ("any value",)
    numbers, above = zip(*map(cut_number, cuts), strict=True)
    for digits in range(6, 18):
        ends = [clock_text(at, digits - 6) if clock else _rounded(at, digits) for at in numbers]
        if len(set(ends)) == len(set(numbers)):
            break
    between = (
        low if low == high and sides == (True, False) else _BETWEEN[sides].format(low, high)
        for (low, high), sides in zip(pairwise(ends), pairwise(above), strict=True)
    )
    first, last = "<" if above[0] else "≤", "≥" if above[-1] else ">"
    return (f"{first} {ends[0]}", *between, f"{last} {ends[-1]}")


def _rounded(number: float, digits: int) -> str:
    """To so many significant digits, but to one decimal at least."""
    digits = max(digits, len(f"{abs(number):.0f}") + 1)
    return np.format_float_positional(number, digits, fractional=False, trim="-")
