"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from .grid import BLOCK_CELLS, Grid, column_names, thinned
from .growth import allowed_bytes, check_growth, text_bytes
from .options import Durations, ReadOptions
from .roles import Role
from .source import File, check_width, damaged, empty
from .stored import ArrowColumn, CaseBlocks, Restore, StoredRows
from .wording import listed

# Or Arrow would hold a whole row group, which may be the whole file.
_STREAMED = {"buffer_size": 2**16, "pre_buffer": False}


def read_parquet(file: File, options: ReadOptions) -> Grid:
    with _as_input_error(file.name):
        stream = file.random_access()
        parquet = pyarrow.parquet.ParquetFile(stream, **_STREAMED)
        schema = parquet.schema_arrow
        check_width(file.name, len(schema))
        _check_size(file, stream, parquet.metadata)
        kept = [at for at, name in enumerate(schema.names) if not name.startswith("__index_level_")]
        nested = [at for at in kept if pa.types.is_nested(schema[at].type)]
        kept = [at for at in kept if at not in nested]
        header = [schema[at].name for at in kept]
        left_out = listed(schema[at].name for at in nested)
    if not kept:
        raise empty(file.name)
    notes = [f"Columns that hold lists or records were not read: {left_out}."] if nested else []
    labels: dict[int, dict[str, str]] = {}

    def blocks() -> Iterator[pa.Table]:
        unpacked = 0
        with _as_input_error(file.name):
            batches = parquet.iter_batches(BLOCK_CELLS // len(schema), use_threads=False)
            for number, whole in enumerate(batches):
                unpacked += whole.nbytes
                file.check_unpacked(unpacked)
                batch = thinned(whole, number, file.thinning)
                for to, at in enumerate(kept):
                    if getattr(schema[at].type, "ordered", False):
                        order = as_text(batch.column(at).dictionary).drop_null().to_pylist()
                        labels.setdefault(to, {}).update(zip(order, order, strict=True))
                columns = [as_text(batch.column(at), options.durations) for at in kept]
                yield pa.table(columns, names=[str(at) for at in kept])

    def restorer(names: list[str], _: CaseBlocks) -> Restore:
        """Every column of the file, those that were not read as text too."""
        titles = dict(enumerate(schema.names)) | dict(zip(kept, names, strict=True))
        names = column_names(list(titles.values()), [])
        batches = parquet.iter_batches(BLOCK_CELLS // len(schema), use_threads=False)
        held = schema.empty_table()

        def restore(block: pa.Table) -> StoredRows:
            nonlocal held
            with _as_input_error(file.name):
                while len(held) < len(block):
                    held = pa.concat_tables([held, pa.table(next(batches))])
            rows, held = held.slice(0, len(block)), held.slice(len(block))
            columns = zip(names, map(ArrowColumn, rows.columns), strict=True)
            return StoredRows(dict(columns), schema.metadata if names == schema.names else None)

        return restore

    declared = {to: role for to, at in enumerate(kept) if (role := declared_role(schema[at].type))}
    return Grid(header, blocks(), options, notes, declared=declared, labels=labels, stored=restorer)


def _check_size(file: File, stream: IO[bytes], metadata: pyarrow.parquet.FileMetaData) -> None:
    """Refuse a file that swells, before any string that it repeats is copied for each row."""
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    check_growth(file, sum(group.total_byte_size for group in groups))
    size = cells = 0
    encoded, prefixed, longest = [], [], 0
    for at in range(metadata.num_columns):
        column, chunks = metadata.schema.column(at), [group.column(at) for group in groups]
        count = sum(chunk.num_values for chunk in chunks)
        cells += max(count, metadata.num_rows)
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            size += count * column.length
        elif column.physical_type == "BYTE_ARRAY":
            encodings = {encoding for chunk in chunks for encoding in chunk.encodings}
            if "DELTA_BYTE_ARRAY" in encodings:  # each string may repeat the one before it
                prefixed.append(column.path)
                longest += max(chunk.total_uncompressed_size for chunk in chunks)
            elif encodings & {"RLE_DICTIONARY", "PLAIN_DICTIONARY"}:
                encoded.append(column.path)
    file.check_unpacked(8 * cells)
    check_growth(file, size)
    parquet = pyarrow.parquet.ParquetFile(
        stream, metadata=metadata, read_dictionary=encoded, **_STREAMED
    )
    for paths, row_bytes in ((encoded, 8 * len(encoded)), (prefixed, longest)):
        if paths:
            rows = max(allowed_bytes(file) // max(row_bytes, 1) // 8, 1)
            rows = min(rows, BLOCK_CELLS // len(paths))
            for batch in parquet.iter_batches(rows, columns=paths, use_threads=False):
                size += sum(map(text_bytes, batch.columns))
                check_growth(file, size)


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(name, "Parquet file") from error


def declared_role(kind: pa.DataType) -> Role | None:
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return "text"
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "number"
    return "category" if pa.types.is_dictionary(kind) or pa.types.is_boolean(kind) else None


def as_text(column: pa.Array, durations: Durations | None = None) -> pa.Array:
    # Arrow writes a duration as a bare count of the file's unit.
    if pa.types.is_duration(column.type) and durations != "counts":
        spans = column.cast(pa.duration("us"), safe=False).to_pylist()
        return pa.array([None if span is None else str(span) for span in spans], pa.string())
    if isinstance(column, pa.ExtensionArray) or pa.types.is_fixed_size_binary(column.type):
        values = column.to_pylist()
        return pa.array([None if value is None else str(value) for value in values], pa.string())
    if pa.types.is_timestamp(column.type) and column.type.tz:
        column = pc.local_timestamp(column)
    text = column.cast(pa.string())
    text.validate(full=True)
    return pc.utf8_capitalize(text) if pa.types.is_boolean(column.type) else text
