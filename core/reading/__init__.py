"""From a file to a table of typed columns."""

from .batches import Batch, read_batches
from .dates import as_dates
from .numbers import as_numbers
from .options import ReadOptions
from .roles import Role, guess_role
from .table import Table, read_table
from .target import guess_class

__all__ = [
    "Batch",
    "ReadOptions",
    "Role",
    "Table",
    "as_dates",
    "as_numbers",
    "guess_class",
    "guess_role",
    "read_batches",
    "read_table",
]
