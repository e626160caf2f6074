"""Handwritten digits from a few features that the receptor `images` makes: `python digits.py [BITMAPS]`.

By default it uses scikit-learn's 8 x 8 digits. BITMAPS is a text file, gzipped or not, in which each digit is 32 lines
of 32 zeros and ones and then a line with its label, as in the UCI optdigits-orig files. It trains on the first 500,
tests on 1001 to 1500, and writes digits_features.png and digits_sheet.png to the current folder.
"""

import gzip
import re
import sys
import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import fourfold as ff
from fourfold.report import plots


def read_bitmaps(path):
    raw = Path(path).read_bytes()
    text = (gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw).decode("latin-1")
    records = re.findall(r"^((?:[01]{32}\r?\n){32}) *(\d)\s*$", text, re.MULTILINE)
    if len(records) < 30:
        sys.exit(f"{path} has {len(records)} bitmaps of 32 x 32 zeros and ones, and at least 30 are needed.")
    pixels = [np.frombuffer("".join(lines.split()).encode(), np.uint8) - ord("0") for lines, _ in records]
    return np.array(pixels, dtype=float), np.array([int(label) for _, label in records])


if sys.argv[1:]:
    X, digits = read_bitmaps(sys.argv[1])
else:
    from sklearn.datasets import load_digits

    X, digits = load_digits(return_X_y=True)
third = min(len(X) // 3, 500)
train, test = slice(third), slice(2 * third, 3 * third)
side = round(X.shape[1] ** 0.5)
training, others = (ff.Recordings(X[rows], image=(side, side)) for rows in (train, test))
data = ff.Dataset(training, digits[train])

# The test digits are by other writers, and predict would warn of each stroke in a place that training left blank.
warnings.simplefilter("ignore", ff.FourfoldWarning)

system = ff.System("forward(size=32)", "wilks", "kda", receptor="images")
recognizer = system.fit(data)
decided = recognizer.predict(others)
right = decided == digits[test]
print(f"From the {third} training digits alone, it chose {len(recognizer.features)} features, among them:")
print(*recognizer.features[:12], sep="\n")
print(f"\nIt gets {right.sum()} of {third} other digits right ({right.mean():.1%}).")
plots.typical_cases(recognizer, data, Figure(layout="constrained")).savefig("digits_features.png", dpi=110)

across = 25
cell, down = side + side // 4, -(-third // across)
picture = np.ones((down * cell, across * cell, 3))
sheet = Figure(figsize=(11, 11 * down / across + 0.4), layout="constrained")
axes = sheet.subplots()
for place, bitmap in enumerate(X[test].reshape(-1, side, side, 1) / X.max()):
    top, left = place // across * cell, place % across * cell
    paper = (0.85, 0.95, 0.85) if right[place] else (1, 0.55, 0.5)
    picture[top : top + side, left : left + side] = (1 - bitmap) * paper
    if not right[place]:
        box = {"facecolor": "darkred", "linewidth": 0, "pad": 1.2}
        axes.text(left + side, top, decided[place], color="white", bbox=box, size=9, ha="center", va="center")
axes.imshow(picture, interpolation="nearest")
axes.set_title(f"{right.sum()} right (green) and {(~right).sum()} wrong (red, with the digit that was decided)")
axes.set_axis_off()
sheet.savefig("digits_sheet.png", dpi=110)
print("\nWrote digits_features.png and digits_sheet.png.")
