"""From a file to a table of typed columns."""

from .dates import as_dates
from .numbers import as_numbers
from .roles import Role, guess_role

__all__ = ["Role", "as_dates", "as_numbers", "guess_role"]
