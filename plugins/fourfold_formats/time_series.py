"""The .ts format of aeon and sktime: a line for each case, with colons between its channels and its class."""

import numpy as np

from fourfold import FourfoldError, Recordings
from fourfold.io import RawCases, TableFile


def read(file: TableFile) -> RawCases:
    lines = ((number, line.strip()) for number, line in enumerate(file.lines(), start=1))
    lines = ((number, line) for number, line in lines if line and line[0] not in "#%")
    declared = set()
    for _, line in lines:
        words = line.lower().split()
        if words[0] == "@data":
            break
        if words[1:2] == ["true"]:
            declared.add(words[0])
    if "@timestamps" in declared:
        raise FourfoldError("Its samples have time stamps. Resample them at even steps, and write them without.")
    if "@targetlabel" in declared:
        raise FourfoldError("Its cases have numbers to predict, and no classes.")
    cases, labels, numbers = [], [], []
    for number, line in lines:
        channels = line.replace("?", "nan").split(":")
        if "@classlabel" in declared:
            channels.pop()
            labels.append(line.rpartition(":")[2].strip())
        try:
            case = np.array([channel.split(",") for channel in channels], dtype=float, ndmin=2)
        except ValueError:
            raise FourfoldError(f"Line {number} must hold only numbers, in channels that are equally long.") from None
        padding = int(np.isnan(case[:, ::-1]).all(axis=0).cumprod().sum())
        cases.append(case[:, : case.shape[1] - padding])
        numbers.append(str(number))
    if not cases:
        raise FourfoldError("It has no cases after a line @data.")
    recordings = Recordings(cases, names=[f"line {number}" for number in numbers])
    return RawCases(recordings, np.array(labels) if labels else None, {"line": numbers})
