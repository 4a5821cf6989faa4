from .departures import uses

__all__ = ["uses"]
