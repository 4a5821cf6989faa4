"""The page that --rocshmem-report writes."""
