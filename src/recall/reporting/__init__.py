"""What the user is told beside the answer."""

from recall.reporting.notices import Notices, counted
from recall.reporting.progress import Progress

__all__ = ["Notices", "Progress", "counted"]
