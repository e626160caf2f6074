"""From a table to a running C program: choose a few measurements of a wine, export the rule, compile it and run it."""

import shutil
import subprocess
import sys
from pathlib import Path

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

import fourfold as ff

# On a device, this is where the sensors would be read.
MAIN = """\
#include <stdio.h>

int predict(const double *x);

int main(void)
{
    double x[FEATURES];

    for (;;) {
        for (int i = 0; i < FEATURES; i++)
            if (scanf("%lf", &x[i]) != 1) return 0;
        printf("%d\\n", predict(x));
    }
}
"""

X, y = load_wine(return_X_y=True)
names = load_wine().feature_names
X_train, X_new, y_train, y_new = train_test_split(X, y, stratify=y, random_state=0)

recognizer = ff.System.named("quick").fit(X_train, y_train, size=3)
print(f"Measure {', '.join(names[column] for column in recognizer.support)}.")

Path("wine.c").write_text(recognizer.export("c"))
Path("main.c").write_text(MAIN)
if shutil.which("cc") is None:
    print("Wrote wine.c and main.c. Install a C compiler to run them.")
    sys.exit()
build = ["cc", "-std=c99", "-O2", f"-DFEATURES={len(recognizer.features)}", "wine.c", "main.c", "-lm", "-o", "wine"]
subprocess.run(build, check=True)

readings = "\n".join(" ".join(map(str, row)) for row in X_new[:, recognizer.support])
printed = subprocess.run(["./wine"], input=readings, capture_output=True, text=True, check=True).stdout
decided = recognizer.classes[[int(position) for position in printed.split()]]

assert (decided == recognizer.predict(X_new)).all()
print(f"The C program decides all {len(decided)} new wines as Python does, and {(decided == y_new).sum()} rightly.")
