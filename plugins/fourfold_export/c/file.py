"""The whole of a C file."""

import re
import textwrap
from collections.abc import Sequence

from fourfold import FourfoldError, option
from fourfold.export import Details, Form
from fourfold_export.c.blocks import statements
from fourfold_export.c.header import has_stages, header
from fourfold_export.c.lowering import Block, lowered
from fourfold_export.c.memory import places_of
from fourfold_export.c.self_test import checked_variables, self_test
from fourfold_export.c.size import flash_bytes, stack_bytes
from fourfold_export.c.source import Source

_FILE = """\
{header}
#include <math.h>
{precision}

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "A missing value is NAN, so do not compile this file with fast or finite-only math."
#endif

/* AVR would copy plain constants to its RAM. */
#if defined(__FLASH) && !defined(__STRICT_ANSI__) && !defined(__cplusplus)
#define {in_flash} __flash
#else
#define {in_flash}
#endif

{definitions}

/* It works out the class. */
static void {p}decide(const {real} *x, {real} *v)
{{
{deciding}
}}

/* It goes on to the status and the probabilities. */
static void {p}explain(const {real} *x, {real} *v)
{{
{explaining}
}}

int {predict}(const {real} *x)
{{
    {real} v[{size}];

    {p}decide(x, v);
    return (int) {result};
}}

int {p}assess(const {real} *x, {p}answer *answer)
{{
    {real} v[{size}];

    {p}decide(x, v);
    {p}explain(x, v);
{probabilities}    answer->status = (int) {status};
    return answer->predicted = (int) {result};
}}
{next}
{self_test}
"""

_NEEDS_DOUBLE = """
/* Where double is narrower, as on AVR, this line does not compile. Export in single precision for such a device. */
typedef char {p}needs_a_double_of_8_bytes[sizeof(double) >= 8 ? 1 : -1];"""

_NEXT = """
int {p}next(const {real} *x, const unsigned char *unavailable)
{{
    {real} v[{size}];

    {p}decide(x, v);
    {p}explain(x, v);
    for (int i = 0; i < {count} && {stages}[i] <= (unsigned) {stop}; i++) {{
        int feature = {features}[i];
        if (x[feature] != x[feature] && !(unavailable && unavailable[feature])) return feature;
    }}
    return -1;
}}
"""


def write(form: Form, precision: str = "double", name: str | None = None) -> str:
    file = _File(form.details(), precision, name)
    return _FILE.format(header=file.header(), definitions=file.source.definitions(), **file.parts)


def write_header(form: Form, precision: str = "double", name: str | None = None) -> str:
    return _File(form.details(), precision, name).header()


def flash(details: Details) -> int:
    return flash_bytes(_File(details, "single", None, for_its_size=True).source)


class _File:
    """Its `parts` are what the template needs, and writing them has filled the `source`."""

    def __init__(self, details: Details, precision: str, name: str | None, for_its_size: bool = False) -> None:
        _check(precision, name)
        self._details = details
        form = details.form.in_single_precision() if precision == "single" else details.form
        kept = [*checked_variables(details), *[details.stop] * has_stages(details)]
        deciding, explaining = lowered(form, kept)
        places, self._size = places_of([*deciding, *explaining], (each.index for each in kept))
        prefix = f"{name or 'fourfold'}_"
        self.source = source = Source(prefix, precision == "single", len(form.inputs), places)
        names = {"p": prefix, "real": source.real, "size": str(self._size)}
        self.parts = names | {
            "predict": f"{prefix}predict" if name else "predict",
            "in_flash": source.in_flash,
            "precision": "#include <stdint.h>" if source.is_single else _NEEDS_DOUBLE.format(p=prefix),
            "deciding": self._body(deciding),
            "explaining": self._body(explaining),
            "result": source.variable(form.result.index),
            "status": source.variable(form.status.index),
            "probabilities": self._probabilities(),
            "next": _NEXT.format(**names, **self._stages()) if has_stages(details) else "",
            "self_test": self_test(details, source, self._size, for_its_size),
        }

    def header(self) -> str:
        details, source = self._details, self.source
        form = details.form
        stack = stack_bytes(source, self._size + (0 if form.channels else len(form.inputs)))
        facts = [f"On a Cortex-M4F, compiled with -Os, it takes at most {stack:,} bytes of stack."]
        if source.is_single:
            changed = form.changes_in_single_precision(details.cases)
            facts += [
                f"Its code and constants take at most {flash_bytes(source):,} bytes of flash there.",
                f"Single precision changes the decision of {changed} of {len(details.cases)} made-up cases.",
            ]
        return header(details, source.prefix, self.parts["predict"], source.real, facts)

    def _body(self, blocks: Sequence[Block]) -> str:
        lines = "\n".join(statements(block, self.source) for block in blocks)
        unread = [f"(void) {name};" for name in "xv" if f"{name}[" not in re.sub(r"/\*.*\*/", "", lines)]
        return textwrap.indent("\n".join([*unread, lines]).strip(), "    ")

    def _probabilities(self) -> str:
        if not (chances := self._details.probabilities):
            return ""
        self.source.start_block("Loop")
        target = self.source.uncopied("answer->probabilities[i]")
        return f"    for (int i = 0; i < {len(chances)}; i++) {target} = {self.source.entry(chances)};\n"

    def _stages(self) -> dict[str, object]:
        details, source = self._details, self.source
        source.start_block("next")
        firsts: dict[int, int] = {}
        for position, stage in enumerate(details.stages):
            firsts |= {feature: position for feature in sorted(stage.needs) if feature not in firsts}
        features, stages = (source.wholes(list(each))[0] for each in (firsts, firsts.values()))
        return {
            "count": len(firsts),
            "features": features,
            "stages": stages,
            "stop": source.variable(details.stop.index),
        }


def _check(precision: str, name: str | None) -> None:
    if precision not in ("double", "single"):
        raise FourfoldError(f'{option("precision")} is {precision!r}, and must be "double" or "single".')
    if name is not None and not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)):
        raise FourfoldError(
            f"{option('name')} is {name!r}, and must be a name in C: a letter, and then letters, digits or _."
        )
