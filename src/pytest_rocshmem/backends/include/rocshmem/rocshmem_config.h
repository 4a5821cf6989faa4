// How the library was built. The version is that of the release whose calls these headers follow.
#pragma once

#define USE_IPC

#define ROCSHMEM_VENDOR_MAJOR_VERSION 3
#define ROCSHMEM_VENDOR_MINOR_VERSION 9
#define ROCSHMEM_VENDOR_PATCH_VERSION 0
#define ROCSHMEM_VERSION "3.9.0"
#define ROCSHMEM_VENDOR_STRING "pytest-rocshmem"
