"""Write a header and rows in each supported form, without the code under test. None is a gap."""

import csv
import gzip
import io

import polars as pl
import xlsxwriter


def text(names, rows, separator=",", decimal=".", gap="", end="\n", quoting=csv.QUOTE_MINIMAL, above=()):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([*above, *([names] if names else [])])
    for row in rows:
        writer.writerow(
            gap if cell is None else cell if isinstance(cell, str) else repr(cell).replace(".", decimal) for cell in row
        )
    return out.getvalue().encode()


def spaced(names, rows):
    """As R's write.table does."""

    def spelled(cell):
        return '"' + cell.replace('"', '""') + '"' if isinstance(cell, str) else "NA" if cell is None else repr(cell)

    return "".join(" ".join(map(spelled, row)) + "\n" for row in [names, *rows]).encode()


def workbook(names, rows, top=0, left=0, title=None, other_sheet=None):
    out = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(out, options) as book:
        if other_sheet:
            other = book.add_worksheet("other")
            for number, row in enumerate(other_sheet):
                other.write_row(number, 0, row)
        sheet = book.add_worksheet("data")
        if title:
            sheet.write(0, 0, title)
        for number, row in enumerate([*([names] if names else []), *rows]):
            sheet.write_row(top + number, left, row)
    return out.getvalue()


def parquet(names, rows):
    out = io.BytesIO()
    pl.DataFrame(rows, schema=list(names), orient="row", infer_schema_length=None).write_parquet(out)
    return out.getvalue()


def arff(names, rows):
    def spelled(cell):
        if isinstance(cell, str):
            return "'" + cell.replace("\\", "\\\\").replace("'", "\\'") + "'"
        return "?" if cell is None else repr(cell)

    lines = ["% A comment", "@relation table"]
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        levels = sorted({spelled(cell) for cell in column if isinstance(cell, str)})
        lines.append(f"@attribute {spelled(name)} " + ("{" + ",".join(levels) + "}" if levels else "numeric"))
    return "\n".join([*lines, "@data", *(",".join(map(spelled, row)) for row in rows)]).encode()


def _text(**options):
    return lambda names, rows: text(names, rows, **options)


FORMS = {
    "csv": text,
    "tabs": _text(separator="\t"),
    "semicolons": _text(separator=";"),
    "bars": _text(separator="|"),
    "spaces": spaced,
    "decimal commas": _text(separator=";", decimal=","),
    "quoted decimal commas": _text(decimal=","),
    "all quoted": _text(quoting=csv.QUOTE_ALL),
    "crlf": _text(end="\r\n"),
    "cr": _text(end="\r"),
    "question marks": _text(gap="?"),
    "title": _text(above=[["Survey of trees"], []]),
    "comments": lambda names, rows: b"# Made by hand, in May, in town, at noon, in haste\n#\n" + text(names, rows),
    "byte-order mark": lambda names, rows: b"\xef\xbb\xbf" + text(names, rows),
    "joined files": lambda names, rows: text(names, rows[:2]) + b"\n" + text(names, rows[2:]),
    "empty columns": lambda names, rows: text([*names, "", ""], [[*row, "", ""] for row in rows]),
    "gzip": lambda names, rows: gzip.compress(text(names, rows)),
    "workbook": workbook,
    "workbook with a title": lambda names, rows: workbook(names, rows, top=2, left=1, title="Survey of trees"),
    "parquet": parquet,
    "arff": arff,
}


def cells(table):
    """A Table as rows of numbers, words and None."""

    def cell(name, value):
        return None if value != value else table.levels[name][int(value)] if name in table.levels else value

    return [[cell(name, value) for name, value in zip(table.names, row, strict=True)] for row in table.values.tolist()]
