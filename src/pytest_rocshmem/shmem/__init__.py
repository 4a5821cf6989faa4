"""PEs, teams, arrays and streams. Nothing here knows of pytest."""
