"""Users' values inside notes and messages."""

from collections.abc import Iterable

_LONGEST = 60


def quoted(value: object) -> str:
    text = str(value)
    return f"“{text[:_LONGEST]}…”" if len(text) > _LONGEST else f"“{text}”"


def listed(values: Iterable[object], most: int = 4) -> str:
    shown = list(values)
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(map(quoted, shown[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
