"""A file as its reader gets it: bytes or text, unpacked if it is gzipped."""

import codecs
import gzip
import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from fourfold.errors import FourfoldError
from fourfold.io.layout import Layout
from fourfold.options import option

_GZIP = b"\x1f\x8b"
_START_BYTES = 4096
_HEAD_CHARACTERS = 250_000
_BYTE_ORDER_MARK = "\ufeff"
_DOS_END = "\x1a"


class TableFile:
    """A file that is to be read as a table. It may be a pipe, or gzipped, so read it through the methods here.

    Attributes:
        path: Where it is.
        layout: What the user said of it.
        expected: The names of some columns that it should have.
        new_cases: Whether it holds cases for a model, whose columns are then the `expected` ones.
        known_formats: A sentence that lists the formats that can be read, for a message.
        is_plain: Whether its content is on disk as it is, so that a library may open `path` itself.
        start: Its first 4,096 bytes.
    """

    def __init__(
        self, path: Path, layout: Layout, expected: Collection[str], new_cases: bool, known_formats: str
    ) -> None:
        self.path = path
        self.layout = layout
        self.expected = expected
        self.new_cases = new_cases
        self.known_formats = known_formats
        self._piped = None if path.is_file() else path.read_bytes()
        self._share = 0.0
        with self._opened() as (raw, content):
            self.is_plain = content is raw and self._piped is None
            self.start = content.read(_START_BYTES)

    @cached_property
    def head(self) -> str:
        """Its first lines, at least three, to tell a format of text by. What cannot be decoded is replaced."""
        with self._opened() as (_, content), io.TextIOWrapper(content, self._encoding(), errors="replace") as text:
            return "".join([text.read(_HEAD_CHARACTERS), *islice(text, 3)]).removeprefix(_BYTE_ORDER_MARK)

    def content(self) -> bytes:
        """All its bytes."""
        with self._opened() as (_, content):
            return content.read()

    def text(self) -> str:
        """All its text, in the user's encoding, with a line feed for every kind of line end."""
        try:
            text = self.content().decode(self._encoding())
        except UnicodeError as error:
            raise self._not_decoded(error, lines_before=0) from None
        if "\0" in text:
            raise self._binary(line=text.count("\n", 0, text.index("\0")) + 1)
        text = text.removeprefix(_BYTE_ORDER_MARK).removesuffix(_DOS_END)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def lines(self) -> Iterator[str]:
        """The same text a line at a time, for a file that may be too long to hold."""
        size = self.path.stat().st_size if self._piped is None else len(self._piped)
        number = 0
        with self._opened() as (raw, content), io.TextIOWrapper(content, self._encoding()) as text:
            try:
                for number, line in enumerate(text, start=1):
                    if "\0" in line:
                        raise self._binary(number)
                    if number % 100 == 1:
                        self._share = raw.tell() / size
                    yield (line.removeprefix(_BYTE_ORDER_MARK) if number == 1 else line).removesuffix(_DOS_END)
            except UnicodeError as error:
                raise self._not_decoded(error, lines_before=number) from None

    def share_read(self) -> float:
        """Roughly how far `lines` has come, from 0 to 1."""
        return self._share

    @contextmanager
    def _opened(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """The file as it is stored, and its content."""
        with self.path.open("rb") if self._piped is None else io.BytesIO(self._piped) as raw:
            packed = raw.read(len(_GZIP)) == _GZIP
            raw.seek(0)
            yield raw, cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if packed else raw

    def _encoding(self) -> str:
        try:
            "x".encode(self.layout.encoding)
        except (LookupError, UnicodeError):
            given = option("encoding", self.layout.encoding)
            raise FourfoldError(f"{given} is unknown. Common ones are cp1252 and utf-16.") from None
        name = codecs.lookup(self.layout.encoding).name
        # Python decodes a stream in these only if a mark gives the order of its bytes.
        unmarked = name in ("utf-16", "utf-32") and not self.start.lstrip(b"\0").startswith((b"\xff\xfe", b"\xfe\xff"))
        return f"{name}-le" if unmarked else name

    def _not_decoded(self, error: UnicodeError, lines_before: int) -> FourfoldError:
        if isinstance(error, UnicodeDecodeError):
            lines_before += error.object.count(b"\n", 0, error.start)
        return FourfoldError(
            f"Line {lines_before + 1} is not {self.layout.encoding} text. If the file is text, give its encoding, "
            f"such as {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}. {self.known_formats}"
        )

    def _binary(self, line: int) -> FourfoldError:
        return FourfoldError(
            f"Line {line} holds a NUL character, as binary files do. If the file is text, remove it "
            f"or give the right encoding, such as {option('encoding', 'utf-16')}. {self.known_formats}"
        )
