"""Checks for what makes one figure of the error mislead, one to a file.

Only evidence beyond doubt takes a column or a row from the model, and that is the work of the checks of a table.
Anything less is left to the checks of a study, which change nothing and give a second figure.
"""

from fourfold import Check, hookimpl
from fourfold_checks.batch import batch
from fourfold_checks.blanks import blanks
from fourfold_checks.copies import copies
from fourfold_checks.counter import counter
from fourfold_checks.drift import drift
from fourfold_checks.interpolated import interpolated
from fourfold_checks.leak import leak
from fourfold_checks.rare import rare, untrained
from fourfold_checks.replicates import replicates
from fourfold_checks.subject import subject


@hookimpl
def fourfold_checks() -> dict[str, Check]:
    of_table = subject, copies, interpolated, replicates
    of_study = untrained, rare, counter, drift, batch, leak, blanks
    checks = {check.__name__: Check(of_table=check) for check in of_table}
    return checks | {check.__name__: Check(of_study=check) for check in of_study}
