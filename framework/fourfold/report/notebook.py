"""How results show themselves in a notebook."""

from fourfold.errors import counted, listing
from fourfold.model.recognizer import Recognizer
from fourfold.report.document import Heading, Names, to_html
from fourfold.report.recognizer import how_it_decides


def recognizer_html(recognizer: Recognizer) -> str:
    needs = Heading(f"A recognizer that needs {counted(len(recognizer.features), 'measurement')}")
    classes = f"It decides among {listing(recognizer.classes)}."
    return to_html([needs, Names(recognizer.features[:100]), classes, *how_it_decides(recognizer)])
