"""Timing, and its tables and plots."""
