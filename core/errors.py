"""What BayesLens raises, and warns of, when the user can mend the cause."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, column or row, and the mend."""


class InputWarning(UserWarning):
    """Input that was used, though not all of it as given."""
