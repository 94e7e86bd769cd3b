"""Columns of labels and of text: which spellings mean the same, and which mean "blank"."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import BLANKS, MAYBE_BLANKS, among, label_key, mask, plain, with_labels
from .converter import Converter
from .raw_column import RawColumn, by_row, row_codes
from .wording import listed, quoted

_SHORT_WORDS = {"no", "ok", "ja", "si", "sí", "on", "up"}
_REGIONS = {"emea", "apac", "latam", "europe", "asia", "eu", "eur", "amer", "mea", "anz"}
_GRADES = {"mild", "moderate", "severe", "low", "medium", "high", "some", "few", "partial", "full"}
# With no unit, and no mark that could as well stand for thousands.
_PLAIN_NUMBER = re.compile(r"[-+]?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,]\d+)?", re.ASCII)
_DASHES = {"-", "--", "---", "–", "—", "."}


def as_categories(
    column: RawColumn, converter: Converter, known: Collection[str] = ()
) -> pd.Categorical:
    """The labels, spelled as the `known` ones are where they differ only by case."""
    encoded = column.cells.dictionary_encode().combine_chunks()
    labels = with_labels(encoded.dictionary, column.labels)
    order = dict.fromkeys(map(plain, column.labels.values()))
    blank = among(labels, BLANKS.difference(map(str.lower, order))) | converter.is_user_blank(
        labels
    )
    if column.labels:
        blank |= converter.is_user_blank(encoded.dictionary)
    written = labels.to_pylist()
    tidy = ["" if no else plain(label) for label, no in zip(written, blank, strict=True)]
    counts = Counter(tidy)
    if len({label_key(label) for label in counts}) < len(counts):  # the commoner spelling wins
        counts.clear()
        for label, count in zip(tidy, np.bincount(row_codes(encoded)).tolist(), strict=False):
            counts[label] += count
    del counts[""]
    spelling = converter.spellings.setdefault(column.name, {label: label for label in known})
    if column.declared == "category" and not known:
        spelling.update({label: label for label in counts})
    _spell(converter, column.name, counts, spelling, bool(known))
    final = [spelling.get(label) for label in tidy]
    if len(set(tidy) - {""}) < sum(map(bool, tidy)):
        converter.note(
            column.name, f"In {quoted(column.name)}, labels that differ by spacing are one."
        )
    places = {label: at for at, label in enumerate(sorted(set(filter(None, final))))}
    positions = np.array([places.get(label or "", -1) for label in [*final, None]])
    narrow = positions.astype(np.min_scalar_type(-len(positions)))
    codes = by_row(narrow, encoded)
    values = pd.Categorical.from_codes(codes, pd.Index(list(places), dtype="str"), validate=False)
    if order and order.keys() >= (seen := set(places)):
        return values.reorder_categories([label for label in order if label in seen], ordered=True)
    return values


def _spell(
    converter: Converter,
    name: str,
    counts: Mapping[str, int],
    spelling: dict[str, str | None],
    trained: bool,
) -> None:
    """Decide, once for each label, what it stands for."""
    new = {label: count for label, count in counts.items() if label not in spelling}
    settled = {label_key(label): label for label in spelling.values() if label}
    blanks = [label for label in new if _means_blank(label, counts, converter.markers)]
    merges = _case_merges({label: new[label] for label in new if label not in blanks})
    if settled:
        merges |= {label: settled[key] for label in new if (key := label_key(label)) in settled}
    if trained:
        unmerged = [label for label in new if label not in merges]
        merges |= _same_numbers(unmerged, [*settled.values()])
    spelling.update({label: merges.get(label, label) for label in new} | dict.fromkeys(blanks))
    if blanks:
        converter.note(name, f"In {quoted(name)}, {listed(blanks)} was read as blank.")
    if merges:
        pairs = "; ".join(f"{quoted(a)} as {quoted(b)}" for a, b in list(merges.items())[:3])
        more = f", and {len(merges) - 3:,} more" if len(merges) > 3 else ""
        converter.note(name, f"In {quoted(name)}, spellings were merged: {pairs}{more}.")


def as_strings(column: RawColumn, converter: Converter) -> pd.Series:
    text = pc.utf8_trim_whitespace(column.cells)
    blanks = {
        *BLANKS,
        *map(str.upper, BLANKS),
        *converter.markers,
        *(converter.options.missing or ()),
    }
    blank = pc.is_in(text, pa.array(list(blanks)))
    text = pc.if_else(blank, None, text) if mask(blank).any() else text
    return text_series(text, column.name)


def text_series(cells: pa.ChunkedArray, name: str) -> pd.Series:
    return pd.Series(pd.array(cells.cast(pa.large_string()), dtype="str"), name=name, copy=False)


def _means_blank(label: str, others: Iterable[str], file_markers: Collection[str]) -> bool:
    """Whether NA, None or the like is blank here, given the markers among the file's numbers."""
    word = label.lower()
    if word not in MAYBE_BLANKS and word not in _DASHES:
        return False
    peers = [other for other in others if other.lower() not in MAYBE_BLANKS]
    words = {peer.lower() for peer in peers}
    if word in _DASHES:
        return label in file_markers and "+" not in words
    if word in ("none", "nil"):
        return label in file_markers and not words & _GRADES
    if label == "NA":  # North America, Namibia
        codes = any(re.fullmatch("[A-Z]{2}", peer) for peer in peers) and "yes" not in words
        return not (codes or words & _REGIONS)
    return label not in ("Na", "Nan", "Nat", "nat", "NAT")  # sodium, and names


def _case_merges(counts: Mapping[str, int]) -> dict[str, str]:
    """Spellings that differ from a commoner one only by case or the like, each with that one."""
    groups = defaultdict(list)
    for label in counts:
        groups[label_key(label)].append(label)
    merges = {}
    for spellings in groups.values():
        if len(spellings) > 1:
            main = max(spellings, key=counts.__getitem__)
            wide_use = max(2, sum(counts[spelling] for spelling in spellings) / 10)
            codes = any(map(_is_code, spellings))
            for spelling in spellings:
                if spelling != main and not (codes and counts[spelling] >= wide_use):
                    merges[spelling] = main
    return merges


def _is_code(label: str) -> bool:
    if len(label) <= 2:
        return label.lower() not in _SHORT_WORDS
    cased_as_word = label in (label.lower(), label.upper(), label.title(), label.capitalize())
    return len(label) <= 6 and (not cased_as_word or any(map(str.isdigit, label)))


def _same_numbers(labels: list[str], known: list[str]) -> dict[str, str]:
    """Codes that a spreadsheet respelled (1.0 for 1, 1234 for 01234), each with the known one."""
    values = [
        float(label.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(label) else math.nan
        for label in [*labels, *known]
    ]
    spellings = defaultdict(list)
    for label, value in zip(known, values[len(labels) :], strict=True):
        if abs(value) < 2**53:
            spellings[value].append(label)
    pairs = zip(labels, values, strict=False)
    return {label: spellings[value][0] for label, value in pairs if len(spellings[value]) == 1}
