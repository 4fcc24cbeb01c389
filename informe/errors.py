"""The one exception that users see."""


class InputError(ValueError):
    """The data or the settings cannot give a trustworthy report.

    The message is in Spanish, and names the cause and the remedy.
    """
