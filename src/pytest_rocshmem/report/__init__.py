"""The files that a run writes: the HTML page, the trace and the coverage."""
