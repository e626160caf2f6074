"""A form as one query over a table `cases`, in the SQL that SQLite, DuckDB and PostgreSQL share."""

import contextlib
import itertools
import math

from fourfold import FourfoldError
from fourfold.export import Choice, Expression, Form, Input, Label, Operation, Variable, quoted
from fourfold_export.layers import layers, nesting

_MOST_COLUMNS = 1600
"""PostgreSQL allows 1,664 in a result, and SQLite 2,000."""
_LONGEST_NAME = 63
"""In bytes. PostgreSQL drops the rest."""
_EXACT_TYPE = "/* /* */ REAL -- */ TEXT\n  "
"""REAL to SQLite, whose text would lose digits, and TEXT to the engines that nest comments.

Text is the only type that PostgreSQL can cast every column to, and then to a number.
"""
_OWN_COLUMNS = "fourfold_row", "fourfold_status"
_FUNCTIONS = {"log": "ln", "pow": "power"}

# Without MATERIALIZED, an engine would paste each step into the next, and the query would grow exponentially.
_QUERY = """\
-- A recognizer that was exported by Fourfold. Its rule is {rule}.
-- It gives each row of the table "cases" with its class, "predicted", and its status.
-- The class is NULL for no call, and for a case with no usable value.
{notes}WITH numbered AS MATERIALIZED (SELECT row_number() OVER () AS {row}, cases.* FROM cases),
{steps}
SELECT CASE decided.v{result} {labels} END AS predicted, numbered.*,
  CASE decided.v{status} {statuses} END AS {status_name}
FROM numbered JOIN step{last} AS decided ON decided.fourfold_row = numbered.{row}
ORDER BY numbered.{row}
"""


def write(form: Form) -> str:
    form.refuse_samples("sql")
    names = _column_names(form)
    cells = [_cell(feature, "numbered." + _text(names[feature.name], mark='"')) for feature in form.inputs]
    taken = set(map(_identity, names.values()))
    row, status = (_free_name(name, taken) if name.encode() in taken else name for name in _OWN_COLUMNS)
    steps = [_step(0, "numbered", f"{row} AS fourfold_row", [], dict(enumerate(cells)))]
    for number, layer in enumerate(layers(form), start=1):
        new = {index: _expression(expression) for index, expression in layer.new.items()}
        steps.append(_step(number, f"step{number - 1}", "fourfold_row", layer.kept, new))
    renamed = [(name, column) for name, column in names.items() if name != column]
    return _QUERY.format(
        rule=quoted(form.rule),
        row=row,
        notes="".join(f"-- It reads {quoted(name)} from the column {quoted(column)}.\n" for name, column in renamed),
        steps=",\n".join(steps),
        result=form.result.index,
        labels=" ".join(f"WHEN {position} THEN {_label(label)}" for position, label in enumerate(form.classes)),
        status=form.status.index,
        statuses=" ".join(f"WHEN {position} THEN '{word}'" for position, word in enumerate(form.STATUSES)),
        status_name=status,
        last=len(steps) - 1,
    )


def _step(number: int, source: str, row: str, kept: list[int], new: dict[int, str]) -> str:
    if (width := len(kept) + len(new)) > _MOST_COLUMNS:
        raise FourfoldError(
            f"In SQL this rule would need {width:,} columns at once, and the limit is {_MOST_COLUMNS:,}. "
            "Fit it with fewer features or classes, or export it to another language."
        )
    columns = [", ".join([row, *(f"v{index}" for index in kept)])]
    columns += [f"CAST({text} AS DOUBLE PRECISION) AS v{index}" for index, text in new.items()]
    return f"step{number} AS MATERIALIZED (SELECT " + ",\n  ".join(columns) + f"\n  FROM {source})"


def _column_names(form: Form) -> dict[str, str]:
    """Of two names that some engine takes for one, the second gets a suffix: "age_1", as DuckDB calls it."""
    own = {_identity(feature.name) for feature in form.inputs}
    taken: set[bytes] = set()
    names = {}
    for feature in form.inputs:
        name = _free_name(feature.name, taken | own) if _identity(feature.name) in taken else feature.name
        taken.add(_identity(name))
        names[feature.name] = name
    return names


def _free_name(name: str, taken: set[bytes]) -> str:
    others = (_cut(name, _LONGEST_NAME - len(f"_{count}")) + f"_{count}" for count in itertools.count(1))
    return next(other for other in others if _identity(other) not in taken)


def _identity(name: str) -> bytes:
    """PostgreSQL cuts a long name, and SQLite and DuckDB fold the letters of ASCII."""
    return _cut(name, _LONGEST_NAME).encode().lower()


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")


def _cell(feature: Input, column: str) -> str:
    text = f"trim(CAST({column} AS TEXT))"
    number = (
        f"CASE WHEN {_is_number(text)} THEN CAST(CAST({column} AS {_EXACT_TYPE}) AS DOUBLE PRECISION) "
        f"WHEN lower({text}) = 'true' THEN 1e0 WHEN lower({text}) = 'false' THEN 0e0 END"
    )
    if feature.levels is not None:
        cases = " ".join(f"WHEN {_text(each)} THEN {_number(place)}" for each, place in feature.spellings.items())
        by_number = " ".join(f"WHEN {_number(code)} THEN {_number(place)}" for code, place in _codes(feature).items())
        otherwise = f"CASE {number} {by_number} ELSE -1 END" if by_number else "-1"
        return f"CASE coalesce({text}, '') {cases} ELSE {otherwise} END"
    if words := [_text(word) for word in feature.spellings if word]:
        return f"CASE WHEN {text} NOT IN ({', '.join(words)}) THEN {_flushed(number)} END"
    return _flushed(number)


def _codes(feature: Input) -> dict[float, float]:
    """The levels that a number stands for, however it is written. Those have both of its usual spellings."""
    codes = {}
    for text, place in feature.spellings.items():
        with contextlib.suppress(ValueError):
            code = float(text)
            usual = {repr(code), str(int(code)) if code.is_integer() else text}
            if math.isfinite(code) and all(repr(feature.spellings.get(each)) == repr(place) for each in usual):
                codes[code] = place
    return codes


def _is_number(text: str) -> str:
    """Only what is spelled as a number is one. SQLite would cast a word to 0, and the others rank NaN above all."""
    unsigned = f"ltrim({text}, '+-')"
    exponent = f"lower(ltrim({unsigned}, '0123456789.'))"
    tests = [
        f"length({text}) - length({unsigned}) <= 1",
        f"length({text}) - length(replace({text}, '.', '')) <= 1",
        f"substr(ltrim({unsigned}, '.'), 1, 1) BETWEEN '0' AND '9'",
        f"rtrim({exponent}, '0123456789') IN ('', 'e', 'e+', 'e-')",
        f"{exponent} NOT IN ('e', 'e+', 'e-')",
    ]
    return " AND ".join(tests)


def _expression(expression: Expression) -> str:
    match expression:
        case Variable(index):
            return f"v{index}"
        case Choice():
            return _case(expression)
        case Operation("*", factors) if (count := sum(not isinstance(each, float) for each in factors)) > 1:
            texts = (_number(each) if isinstance(each, float) else _factor(each, count) for each in factors)
            return f"({' * '.join(texts)})"
        case Operation("pow", (base, float(degree))) if degree > 1:
            return f"power({_factor(base, degree)}, {_number(degree)})"
        case Operation("+" | "*" | "/" as operator, operands):
            return f"({f' {operator} '.join(map(_expression, operands))})"
        case Operation("neg", (operand,)):
            return f"(- {_expression(operand)})"
        case Operation("exp", (operand,)):  # To PostgreSQL an underflow is an error, here or in a later product.
            power = _expression(operand)
            return f"CASE WHEN {power} < -500 THEN 0e0 WHEN {power} > 709 THEN exp(709e0) ELSE exp({power}) END"
        case Operation(function, operands):
            return f"{_FUNCTIONS.get(function, function)}({', '.join(map(_expression, operands))})"
    assert isinstance(expression, float)
    return _number(expression)


def _factor(expression: Expression, degree: float) -> str:
    return _flushed(_expression(expression), min(degree, 12))


def _flushed(text: str, degree: float = 1) -> str:
    """A value that is 0 if its power of this degree is below about 1e-240, since PostgreSQL aborts on an underflow.

    Adding a tiny number and taking it away again rounds off what is tinier still, and reads the value only once.
    """
    tiny = f"1e{16 - int(240 / degree)}"
    return f"({text} + {tiny} - {tiny})"


def _case(expression: Expression) -> str:
    """The deeper side of each choice goes on in the same CASE, so even a very deep tree is hardly nested."""
    clauses = []
    while isinstance(expression, Choice):
        relation = expression.relation.replace("==", "=")
        test = f"{_expression(expression.left)} {relation} {_expression(expression.right)}"
        if nesting(expression.then) > nesting(expression.otherwise):
            clauses.append(f"WHEN ({test}) IS NOT TRUE THEN {_expression(expression.otherwise)}")
            expression = expression.then
        else:
            clauses.append(f"WHEN {test} THEN {_expression(expression.then)}")
            expression = expression.otherwise
    return f"CASE {' '.join(clauses)} ELSE {_expression(expression)} END"


def _number(number: float) -> str:
    """With an exponent, no engine takes it for an integer, and DuckDB does not take it for a short decimal."""
    if math.isnan(number):
        return "CAST(NULL AS DOUBLE PRECISION)"
    return repr(number) if "e" in repr(number) else f"{number!r}".removesuffix(".0") + "e0"


def _label(label: Label) -> str:
    return _text(label) if isinstance(label, str) else repr(label).upper()


def _text(text: str, mark: str = "'") -> str:
    if "\0" in text:
        raise FourfoldError(f"SQL cannot spell the null character in {quoted(text)}.")
    return mark + text.replace(mark, mark * 2) + mark
