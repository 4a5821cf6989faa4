"""The host half of users' files: launchers and programs, and the API that they call."""
