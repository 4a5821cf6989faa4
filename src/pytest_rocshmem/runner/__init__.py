"""Runs pytest items on a pool of MPI ranks and reports them once. Nothing here knows of SHMEM."""
