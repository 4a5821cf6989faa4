"""The rocSHMEM test suite. In a wheel it is pytest_rocshmem.suite."""
