"""Compiles kernel files, and launches their kernels."""
