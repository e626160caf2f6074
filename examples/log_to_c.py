"""From a raw log to a running C program: tell walking from running by a few features of an accelerometer's windows.

The log is made up. For your own, with a row for each sample, change the names in the call of `read_table`.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import fourfold as ff

WINDOW = 64
CHANNELS = ["ax", "ay", "az"]
# On a device, this is where a window of samples would be gathered.
MAIN = """\
#include <stdio.h>
#include "activity.h"

int main(void)
{
    static float x[ACTIVITY_INPUTS];

    for (;;) {
        for (int i = 0; i < ACTIVITY_INPUTS; i++)
            if (scanf("%f", &x[i]) != 1) return 0;
        printf("%d\\n", activity_predict(x));
    }
}
"""
generator = np.random.default_rng(0)


def recording(activity, samples):
    """Channels x samples. Only az follows the steps, which are quicker in running."""
    pace = generator.normal({"walking": 0.25, "running": 0.45}[activity], 0.02)
    channels = generator.normal(0, 0.4, (3, samples))
    channels[2] += np.sin(pace * np.arange(samples) + generator.uniform(0, 6))
    return channels


lines = [f"trial,{','.join(CHANNELS)},activity"]
for trial, activity in enumerate(["walking", "running"] * 6):
    lines += [f"{trial},{x:.3f},{y:.3f},{z:.3f},{activity}" for x, y, z in recording(activity, 4 * WINDOW).T]
Path("log.csv").write_text("\n".join(lines))

data = ff.read_table("log.csv", label="activity", window=WINDOW, step=WINDOW // 2, recording="trial")
finding = ff.study(ff.System("forward(size=3)", "additive_fit", "lda"), data, flash="8K", repeats=1, checks=False)
recognizer = finding.recognizer
print(f"Compute {'; '.join(recognizer.features)}.")
print(f"It takes at most {recognizer.flash:,} bytes of flash.")
print(f"Expect about {finding.result.error:.0%} of new windows to be wrong.")

for language in ("c", "h"):
    Path(f"activity.{language}").write_text(recognizer.export(language, precision="single", name="activity"))
Path("main.c").write_text(MAIN)
if shutil.which("cc") is None:
    print("Wrote activity.c, activity.h and main.c. Install a C compiler to run them.")
    sys.exit()
subprocess.run(["cc", "-std=c99", "activity.c", "main.c", "-lm", "-o", "activity"], check=True)

truth = ["walking", "running"] * 10
windows = np.array([recording(activity, WINDOW) for activity in truth])
needed = windows[:, [CHANNELS.index(channel) for channel in recognizer.channels]]
readings = " ".join(map(str, needed.ravel()))
printed = subprocess.run(["./activity"], input=readings, capture_output=True, text=True, check=True).stdout
decided = recognizer.classes[[int(position) for position in printed.split()]]

assert (decided == recognizer.assess(windows).predicted).all()
print(f"The C program decides all {len(decided)} new windows as Python does, and {(decided == truth).sum()} rightly.")
