"""Short ways into the cross-validation, for the tests of `informe.decision`."""

from informe.decision.binary import BinaryContest
from informe.decision.cross_validation import cross_validate
from informe.decision.folds import assign_folds
from informe.decision.rules import decode


def split(cases):
    """Return the cases as the folds hold them, and each row's fold."""
    folds = assign_folds(cases)
    return folds.cases, folds.numbers


def held_out(cases, policy, fitter=None):
    """Return each row's answer by the choice that was made on the other folds."""
    return decode(cross_validate(BinaryContest.of(cases, policy, fitter))[0].by_choice)
