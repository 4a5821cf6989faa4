"""`pytest-rocshmem doctor`: says what this machine has, and tries it one step at a time."""
