// Written by scripts/write_type_table.py, from pytest_rocshmem/type_table.py.
#pragma once

// ROW(name in the calls, C++ type, ...)
#define ROCSHMEM_FOR_ALL_TYPES(ROW, ...) \
  ROW(schar, signed char, __VA_ARGS__) \
  ROW(char, char, __VA_ARGS__) \
  ROW(uchar, unsigned char, __VA_ARGS__) \
  ROW(short, short, __VA_ARGS__) \
  ROW(ushort, unsigned short, __VA_ARGS__) \
  ROW(int, int, __VA_ARGS__) \
  ROW(uint, unsigned int, __VA_ARGS__) \
  ROW(long, long, __VA_ARGS__) \
  ROW(ulong, unsigned long, __VA_ARGS__) \
  ROW(longlong, long long, __VA_ARGS__) \
  ROW(ulonglong, unsigned long long, __VA_ARGS__) \
  ROW(float, float, __VA_ARGS__) \
  ROW(double, double, __VA_ARGS__) \
  ROW(int8, int8_t, __VA_ARGS__) \
  ROW(int16, int16_t, __VA_ARGS__) \
  ROW(int32, int32_t, __VA_ARGS__) \
  ROW(int64, int64_t, __VA_ARGS__) \
  ROW(uint8, uint8_t, __VA_ARGS__) \
  ROW(uint16, uint16_t, __VA_ARGS__) \
  ROW(uint32, uint32_t, __VA_ARGS__) \
  ROW(uint64, uint64_t, __VA_ARGS__) \
  ROW(size, size_t, __VA_ARGS__) \
  ROW(ptrdiff, ptrdiff_t, __VA_ARGS__) \
  ROW(half, __half, __VA_ARGS__) \
  ROW(bfloat16, __hip_bfloat16, __VA_ARGS__)

#define ROCSHMEM_FOR_INTEGER_TYPES(ROW, ...) \
  ROW(schar, signed char, __VA_ARGS__) \
  ROW(char, char, __VA_ARGS__) \
  ROW(uchar, unsigned char, __VA_ARGS__) \
  ROW(short, short, __VA_ARGS__) \
  ROW(ushort, unsigned short, __VA_ARGS__) \
  ROW(int, int, __VA_ARGS__) \
  ROW(uint, unsigned int, __VA_ARGS__) \
  ROW(long, long, __VA_ARGS__) \
  ROW(ulong, unsigned long, __VA_ARGS__) \
  ROW(longlong, long long, __VA_ARGS__) \
  ROW(ulonglong, unsigned long long, __VA_ARGS__) \
  ROW(int8, int8_t, __VA_ARGS__) \
  ROW(int16, int16_t, __VA_ARGS__) \
  ROW(int32, int32_t, __VA_ARGS__) \
  ROW(int64, int64_t, __VA_ARGS__) \
  ROW(uint8, uint8_t, __VA_ARGS__) \
  ROW(uint16, uint16_t, __VA_ARGS__) \
  ROW(uint32, uint32_t, __VA_ARGS__) \
  ROW(uint64, uint64_t, __VA_ARGS__) \
  ROW(size, size_t, __VA_ARGS__) \
  ROW(ptrdiff, ptrdiff_t, __VA_ARGS__)

#define ROCSHMEM_FOR_EXTENDED_ATOMIC_TYPES(ROW, ...) \
  ROW(int, int, __VA_ARGS__) \
  ROW(uint, unsigned int, __VA_ARGS__) \
  ROW(long, long, __VA_ARGS__) \
  ROW(ulong, unsigned long, __VA_ARGS__) \
  ROW(longlong, long long, __VA_ARGS__) \
  ROW(ulonglong, unsigned long long, __VA_ARGS__) \
  ROW(float, float, __VA_ARGS__) \
  ROW(double, double, __VA_ARGS__) \
  ROW(int32, int32_t, __VA_ARGS__) \
  ROW(int64, int64_t, __VA_ARGS__) \
  ROW(uint32, uint32_t, __VA_ARGS__) \
  ROW(uint64, uint64_t, __VA_ARGS__) \
  ROW(size, size_t, __VA_ARGS__) \
  ROW(ptrdiff, ptrdiff_t, __VA_ARGS__)

#define ROCSHMEM_FOR_STANDARD_ATOMIC_TYPES(ROW, ...) \
  ROW(int, int, __VA_ARGS__) \
  ROW(uint, unsigned int, __VA_ARGS__) \
  ROW(long, long, __VA_ARGS__) \
  ROW(ulong, unsigned long, __VA_ARGS__) \
  ROW(longlong, long long, __VA_ARGS__) \
  ROW(ulonglong, unsigned long long, __VA_ARGS__) \
  ROW(int32, int32_t, __VA_ARGS__) \
  ROW(int64, int64_t, __VA_ARGS__) \
  ROW(uint32, uint32_t, __VA_ARGS__) \
  ROW(uint64, uint64_t, __VA_ARGS__) \
  ROW(size, size_t, __VA_ARGS__) \
  ROW(ptrdiff, ptrdiff_t, __VA_ARGS__)

#define ROCSHMEM_FOR_BITWISE_ATOMIC_TYPES(ROW, ...) \
  ROW(uint, unsigned int, __VA_ARGS__) \
  ROW(ulong, unsigned long, __VA_ARGS__) \
  ROW(ulonglong, unsigned long long, __VA_ARGS__) \
  ROW(int32, int32_t, __VA_ARGS__) \
  ROW(int64, int64_t, __VA_ARGS__) \
  ROW(uint32, uint32_t, __VA_ARGS__) \
  ROW(uint64, uint64_t, __VA_ARGS__)

// ROW(member of Number, C++ type, name in the calls, ...)
#define PYTEST_ROCSHMEM_FOR_INTEGER_NUMBERS(ROW, ...) \
  ROW(i8, int8_t, int8, __VA_ARGS__) \
  ROW(u8, uint8_t, uint8, __VA_ARGS__) \
  ROW(i16, int16_t, int16, __VA_ARGS__) \
  ROW(u16, uint16_t, uint16, __VA_ARGS__) \
  ROW(i32, int32_t, int32, __VA_ARGS__) \
  ROW(u32, uint32_t, uint32, __VA_ARGS__) \
  ROW(i64, int64_t, int64, __VA_ARGS__) \
  ROW(u64, uint64_t, uint64, __VA_ARGS__)

#define PYTEST_ROCSHMEM_FOR_REAL_NUMBERS(ROW, ...) \
  ROW(bf16, __hip_bfloat16, bfloat16, __VA_ARGS__) \
  ROW(f16, __half, half, __VA_ARGS__) \
  ROW(f32, float, float, __VA_ARGS__) \
  ROW(f64, double, double, __VA_ARGS__)
