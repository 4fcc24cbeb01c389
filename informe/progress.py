"""The steps and warnings of a run. They go to a logger, which the command line shows on a terminal."""

import logging

from informe.messages import Message

LOG = logging.getLogger("informe.progress")


def announce(step: Message) -> None:
    """Log the step that is starting. It is only worded if someone is listening."""
    LOG.info(step)


def warn(message: Message) -> None:
    """Log a warning, which reaches standard error unless the caller has set up logging."""
    LOG.warning(str(message))  # worded now, while it is known whether to write flags or keywords
