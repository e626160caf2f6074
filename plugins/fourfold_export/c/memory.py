"""Where each variable lies in the one array that the C keeps on the stack. A place is used again once it is free."""

from collections.abc import Iterable, Sequence

from fourfold_export.c.lowering import Block


def places_of(blocks: Sequence[Block], kept: Iterable[int]) -> tuple[dict[int, int], int]:
    """The place of each variable, and the length of the array. Those that are `kept` are still there at the end.

    The outputs of a block follow one another. Single values come first, since near places take shorter instructions.
    """
    last_reads = {index: number for number, block in enumerate(blocks) for index in block.reads}
    last_reads |= dict.fromkeys(kept, len(blocks))
    places: dict[int, int] = {}
    length = 0
    for singles in (True, False):
        floor = length
        taken: list[tuple[int, int, int]] = []  # The start and the end of each stretch, and the last block to read it.
        for number, block in enumerate(blocks):
            count = len(block.outputs)
            if (count == 1) != singles:
                continue
            taken = sorted(each for each in taken if each[2] >= number)
            start = floor
            for first, end, _ in taken:
                if first - start >= count:
                    break
                start = end
            taken.append((start, start + count, max(last_reads.get(index, number) for index in block.outputs)))
            places |= {index: place for place, index in enumerate(block.outputs, start)}
            length = max(length, start + count)
    return places, length
