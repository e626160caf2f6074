"""Users' text as LaTeX that prints it, and how wide that is."""

import re
import unicodedata

from fourfold.errors import printable

CHARACTER_MACRO = r"""% A character that pdfLaTeX has no font for is printed as its Unicode number.
\providecommand{\fourfoldchar}[2]{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname
  {\ifnum\pdfstrcmp{\encodingdefault}{OT1}=0 \fontencoding{T1}\selectfont\fi#1}\else{\tiny[#2]}\fi\fi}"""

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SIGNS = "leq geq neq approx pm times cdot infty surd in Sigma rightarrow leftarrow ell dagger mu"
_COMMANDS = zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ≤≥≠≈±×·∞√∈∑→←ℓ†µ", f"{_GREEK} {_SIGNS}".split(), strict=True)
_SPELLINGS = (
    {mark: f"\\{mark}" for mark in "&%#_{}"}
    | {mark: f"$\\{name}$" for mark, name in _COMMANDS}
    | {mark: f"$^{digit}$" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {mark: f"$_{digit}$" for digit, mark in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {
        "$": r"{\char36}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "\N{MINUS SIGN}": "$-$",
    }
)
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
"""The letters that LaTeX's oldest font encoding can build."""
_WIDTHS = {" .,:;!'|il[]": 0.35, "fjrst()-I": 0.42, "cez": 0.46, "ago0123456789/": 0.52, "mw%&#+=<>@": 0.86, "MW": 1.06}
"""In ems, at least those of Computer Modern."""


def tidied(words: str) -> str:
    """With an accent and its letter as one character, and with control characters spelled out."""
    return unicodedata.normalize("NFC", printable(words).encode(errors="backslashreplace").decode())


def latex_text(words: str) -> str:
    """Braces part the marks that TeX would join into one, such as two hyphens."""
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(map(_spelled, tidied(words))))


def width_of(words: str) -> float:
    """In ems. It errs on the wide side."""
    return sum(map(_width, tidied(words)))


def words_of(text: str) -> list[str]:
    """The pieces after which a line may end."""
    return re.findall(r"\(*[^ _(,/-]*[ _,/-]*", tidied(text))


def wrapped(words: str, most: float) -> list[str]:
    """Lines of at most so many ems. A word is cut only if no line could hold it."""
    lines = [""]
    for word in words_of(words):
        for piece in [word] if width_of(word.rstrip()) <= most else word:
            if lines[-1] and width_of((lines[-1] + piece).rstrip()) > most:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _spelled(mark: str) -> str:
    if mark in _SPELLINGS:
        return _SPELLINGS[mark]
    return mark if _is_plain(mark) else rf"\fourfoldchar{{{mark}}}{{{ord(mark):04X}}}"


def _is_plain(mark: str) -> bool:
    is_accented = mark < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", mark))
    return mark.isascii() or mark in "ßæÆœŒøØłŁ" or bool(is_accented)


def _width(mark: str) -> float:
    if not _is_plain(mark):
        return 1.1 if mark in _SPELLINGS else 2.7
    letter = unicodedata.normalize("NFD", mark)[0]
    usual = 1.06 if not letter.isascii() else 0.81 if letter.isupper() or letter == "_" else 0.58
    return next((width for marks, width in _WIDTHS.items() if letter in marks), usual)
