"""The generator of docs/random.md, in NumPy."""

import numpy as np

ROTATIONS = [(13, 15, 26, 6), (17, 29, 16, 24)]


def threefry(key, first, second):
    schedule = np.array([key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDA], np.uint32)
    x = np.array(first, np.uint32, ndmin=1) + schedule[0]
    y = np.array(second, np.uint32, ndmin=1) + schedule[1]
    for group in range(1, 6):
        for turn in ROTATIONS[(group - 1) % 2]:
            x = x + y
            y = (y << turn | y >> 32 - turn) ^ x
        x = x + schedule[group % 3]
        y = y + schedule[(group + 1) % 3] + group
    return x, y


def words(key, n, digit=0):
    key = np.asarray(key)
    if digit:
        key = np.concatenate(threefry(key, 2**31, digit))
    half = (n + 1) // 2
    counters = np.arange(2 * half)
    counters[n:] = 0
    return np.concatenate(threefry(key, counters[:half], counters[half:]))[:n]


def fractions(key, n, digits):
    """The first digits of each element's fraction, as one Python integer."""
    return sum(words(key, n, digit).astype(object) << 32 * (digits - 1 - digit) for digit in range(digits))


def uniform(key, n, dtype="float32"):
    if dtype == "float64":
        return np.minimum((fractions(key, n, 2) / 2**64).astype(dtype), 1 - 2.0**-53)
    precision = {"float32": 24, "float16": 11, "bfloat16": 8}[dtype]
    return np.minimum(words(key, n).astype(np.float32) / 2**32, 1 - 2.0**-precision).astype(dtype)


def integers(key, n, low, high):
    return low + ((high - low) * fractions(key, n, 5) >> 160)


def permutation(key, n):
    return np.lexsort([words(key, n, digit) for digit in (2, 1, 0)]).astype(np.uint32)
