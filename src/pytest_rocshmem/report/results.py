"""What the page shows of one test."""

from dataclasses import dataclass

from .diagram import Diagram

OUTCOMES = ("failed", "xfailed", "skipped", "passed")  # the first that a test has is its own


@dataclass
class Result:
    file: str
    operation: str
    scope: str
    outcome: str = "passed"
    message: str = ""
    headline: str = ""  # the start of a failure's exception
    diagram: Diagram | None = None
