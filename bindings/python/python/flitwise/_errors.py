"""Exceptions and warnings, which carry the command's own words."""


class Error(Exception):
    """Any failure of flitwise."""


class InputError(Error, ValueError):
    """Bad input, or a file that cannot be read or written."""


class DesignError(Error):
    """The input was fine, and the design failed in a way that leaves no results."""


class Note(UserWarning):
    """What the command would print as a warning or a note."""
