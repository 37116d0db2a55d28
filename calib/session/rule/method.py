"""The versions of the method. A session keeps the one under which it began, until the trainer raises it."""

from typing import Any

# Rises whenever the same sheets and settings could give another verdict.
METHOD_VERSION = 2

# What an index took for granted under an earlier version.
EARLIER_DEFAULTS: dict[int, dict[str, Any]] = {1: {"rule": "limits", "bias_rounds": "first"}}
