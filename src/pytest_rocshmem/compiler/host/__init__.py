"""Reads and edits the IR of the host half of a file."""
