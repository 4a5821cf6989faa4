"""Timing, and its tables."""
