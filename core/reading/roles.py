"""What a column is: a number, a category, prose, a date, an identifier or a constant.

Estimators ask at every fit, so a long column is judged from a sample. No rule depends on the order
of the rows, and a training fold gets the same answer as its table.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..seeds import SAMPLE_ROWS, sample_rows
from .cells import NO_NUMBER, among, distinct_text, matches, name_words, take_rows
from .clock import are_times
from .dates import are_versions, guess_order, parse_dates
from .numbers import CODE, as_numbers, guess_numbers
from .ticks import tick_separator

Role = Literal["number", "category", "text", "date", "identifier", "constant"]

MANY = 20  # with fewer distinct values than this, a column is no identifier unless named as one
FEWEST_VALUES = 10  # with fewer, as in 36 months and 60 months, the cells serve well as labels
READABLE_SHARE = 0.95  # of the filled cells, for a column of numbers or dates with stray words
_LABELS_READ = 100
_FILLED = 0.45  # the share of their range that numbers given out in turn fill, at least
_MOSTLY_DISTINCT = 0.65
# Issued numbers that are not consecutive have at least so many digits, by what their name says.
_ID_DIGITS, _CODE_DIGITS = 5, 10
_DISTINCT_IF_NAMED = 0.35  # an ID column repeats when its subjects were seen several times

_ROLE_OF_KIND: dict[str, Role] = {"b": "category", "M": "date", "m": "number"}
_TYPED_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "date", "datetime"}
_ID_WORDS = {"id", "uuid", "guid", "identifier", "rowid", "customerid", "userid", "unnamed"}
_ID_ENDINGS = {"no", "nr", "number", "key", "code", "ref", "ticket", "serial", "phone", "account"}
_NAME_ENDINGS = {"name", "surname", "firstname", "lastname", "username", "email", "address"}
_MEASURES = {"age", "year", "years", "height", "weight", "income", "price", "amount", "score"}
_PROSE_WORDS = {"text", "message", "msg", "sms", "comment", "review", "note", "remark", "body"}
_PROSE_WORDS |= {"tweet", "feedback", "description", "subject", "sentence", "content", "email"}


def guess_role(column: pd.Series) -> Role:
    """The role that a column's name, dtype and values suggest."""
    if isinstance(column.array, pd.Categorical):
        return "category" if varies(column.array.codes) else "constant"
    kind = column.dtype.kind
    if kind in "bMm":
        values = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.factorize()[0]
        if not varies(values.view(np.int64) if values.dtype.kind in "Mm" else values):
            return "constant"
        return _ROLE_OF_KIND[kind]
    if kind in "iuf":
        plain = isinstance(column.dtype, np.dtype)
        return _number_role(column.to_numpy() if plain else as_numbers(column), column.name)
    return _label_role(column)


def modelled_role(column: pd.Series, role: Role, is_chosen: bool) -> Role:
    """How a model takes a column that it uses: an identifier by its values, and unless the user
    chose otherwise, numbers that are only 0 and 1 as labels, which read better than two bins."""
    is_number = column.dtype.kind in "iuf"
    if role == "identifier":
        role = "number" if is_number else "category"
    if role != "number" or is_chosen or not is_number:
        return role
    values = column.to_numpy() if isinstance(column.dtype, np.dtype) else as_numbers(column)
    parts = values[:64], values  # the first few rule out most columns
    is_flag = all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in parts)
    return "category" if is_flag else role


def is_used(role: Role, use: bool | None) -> bool:
    """Whether models see a column of this role, given the user's choice."""
    return role != "constant" and (role in ("number", "category", "text") if use is None else use)


def tick_separator_of(column: pd.Series) -> str | None:
    """What parts the choices, if the column holds answers to "tick all that apply"."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tick_separator(list(map(str, column.dtype.categories.tolist())))
    if column.dtype.kind not in "OU":
        return None
    return tick_separator(distinct_text(_sample(column))[1].to_pylist())


def varies(values: NDArray[Any]) -> bool:
    return bool(len(values) and ((values[:256] != values[0]).any() or (values != values[0]).any()))


def _distinct_share(counts: NDArray[np.intp], sampled_share: float) -> float:
    """Distinct values a row in the whole column, from a sample's counts (Chao and Lin, 2012)."""
    once, twice, unseen = int((counts == 1).sum()), int((counts == 2).sum()), 0.0
    if once and sampled_share < 1:
        unseen = once**2 / (2 * twice + once * sampled_share / (1 - sampled_share))
    return float((len(counts) + unseen) * sampled_share / counts.sum())


def _named_as_identifier(words: list[str], counts: NDArray[np.intp], share: float) -> bool:
    """Whether the name says ID, and no value is common."""
    if not words or not (words[0] in _ID_WORDS or words[-1] in _ID_WORDS):
        return False
    if len(counts) < MANY:
        return len(counts) > 3 and share == 1
    return share >= _DISTINCT_IF_NAMED and counts.max() <= max(5, counts.sum() / 20)


def _looks_issued(sample: NDArray[Any], digits: int) -> bool:
    """Whether whole numbers are long, nearly all of one length, and not rounded."""
    lengths = np.log10(np.maximum(sample, 1)).astype(int) + 1
    usual = np.bincount(lengths).argmax()
    return bool(usual >= digits and (lengths == usual).mean() > 0.85 and (sample % 10).any())


def _number_role(values: NDArray[Any], name: object) -> Role:
    sample = values[sample_rows(len(values))]
    sampled_share = len(sample) / max(len(values), 1)
    sample = sample[np.isfinite(sample)]
    if not varies(sample):
        return "number" if varies(values) and not np.isnan(values).all() else "constant"
    if sample.dtype.kind == "f" and (sample != np.rint(sample)).any():
        return "number"
    words = name_words(name)
    counts = np.unique(sample, return_counts=True)[1]
    share = _distinct_share(counts, sampled_share)
    # A name alone decides nothing, since measurements have names like `reynolds_number` too.
    if _named_as_identifier(words, counts, share) and (
        share * len(values) >= _FILLED * (float(sample.max()) - float(sample.min()))
        or _looks_issued(sample, _ID_DIGITS)
    ):
        return "identifier"
    if len(counts) < MANY or _MEASURES.intersection(words):
        return "number"
    coded = bool(words) and words[-1] in _ID_ENDINGS and share >= _DISTINCT_IF_NAMED
    if coded and _looks_issued(sample, _CODE_DIGITS):
        return "identifier"
    # A file with no header has only its place to go by: long, unrounded, distinct and first.
    if words == ["column", "1"] and share > 0.85 and sample.min() >= 10_000 and (sample % 10).any():
        return "identifier"
    return "identifier" if counts.max() == 1 and _is_running(values, sample) else "number"


def _is_running(values: NDArray[Any], sample: NDArray[Any]) -> bool:
    """Whether whole numbers fill so much of their range, with no repeat, that they count rows."""
    low, span = float(sample.min()), float(sample.max()) - float(sample.min()) + 1
    counts_from_one = 0 <= low <= 5
    if len(values) < _FILLED * span or span < (25 if counts_from_one else 50):
        return False
    if values.dtype.kind == "f":
        values = values[np.isfinite(values)]
    if not (values[1:] > values[:-1]).all():
        values = np.sort(values)
    return bool(len(values) >= _FILLED * span and (values[1:] > values[:-1]).all())


def _sample(column: pd.Series) -> pd.Series:
    if len(column) <= SAMPLE_ROWS:
        return column
    rows = sample_rows(len(column))
    if not isinstance(column.array, pd.arrays.ArrowExtensionArray):
        return column.iloc[rows]
    return pd.Series(pd.arrays.ArrowExtensionArray(take_rows(column.array.__arrow_array__(), rows)))


def _label_role(column: pd.Series) -> Role:
    codes, labels = distinct_text(_sample(column))
    if len(labels) < 2 and len(codes) < len(column):
        codes, labels = distinct_text(column)
    if not len(labels) or not varies(codes):
        return "constant"
    sampled_share = len(codes) / len(column)
    codes = codes[codes >= 0]
    counts, words = np.bincount(codes), name_words(column.name)
    some_cells = labels.take(codes[:: max(1, len(codes) // _LABELS_READ)])
    if matches(some_cells, r"\d").any():
        held = pd.api.types.infer_dtype(column.iloc[:SAMPLE_ROWS]) if column.dtype == object else ""
        if held in _TYPED_OBJECTS or len(labels) >= MANY:
            filled = some_cells.filter(~among(some_cells, NO_NUMBER))
            numbers = guess_numbers(filled, limits="number")
            if _mostly(np.isfinite(numbers)) and not matches(labels, CODE).any():
                return _written_number_role(column, labels, codes)
            dates = parse_dates(filled, guess_order(filled))
            if _mostly(~np.isnat(dates)) and not are_versions(words, labels):
                return "date"
        if len(labels) >= FEWEST_VALUES and are_times(labels):
            return "number"
    if tick_separator(labels.to_pylist()):
        return "category"
    share = _distinct_share(counts, sampled_share)
    personal = bool(words) and words[-1] in _NAME_ENDINGS
    if _is_prose(labels[:_LABELS_READ].to_pylist(), words, personal):
        return "text"
    if _named_as_identifier(words, counts, share) or (personal and share == 1 and len(labels) > 5):
        return "identifier"
    return "identifier" if len(labels) >= MANY and share >= _MOSTLY_DISTINCT else "category"


def _mostly(readable: NDArray[np.bool_]) -> bool:
    return bool(len(readable) and readable.mean() >= READABLE_SHARE)


def _written_number_role(column: pd.Series, labels: pa.Array, codes: NDArray[np.intp]) -> Role:
    """Only whole numbers that never repeat need every row parsed, to see if they count rows."""
    if matches(labels, r"\.\d*[1-9]").any():
        return "number"
    whole_column = len(labels) == len(codes) or len(column) <= SAMPLE_ROWS
    named = bool((_ID_WORDS | _ID_ENDINGS).intersection(name_words(column.name)))
    return _number_role(as_numbers(column), column.name) if whole_column or named else "number"


def _is_prose(labels: list[str], name: list[str], personal: bool) -> bool:
    """Sentences, as against long labels (few of them) and names (capitalised)."""
    words = [word for label in labels for word in label.split() if word[0].isalpha()]
    length = len(words) / len(labels)
    if length < 2 or len(labels) < 3:
        return False
    if any(word.removesuffix("s") in _PROSE_WORDS for word in name[-1:]):
        return True
    if personal or length < 3:
        return False
    if length < 7 and sum(not word[0].isupper() for word in words) < len(words) / 2:
        return False
    sentences = sum(label.rstrip().endswith((".", "!", "?")) for label in labels)
    return sentences > len(labels) / 2 or len(labels) >= (8 if length >= 4 else MANY)
