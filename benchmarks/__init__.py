"""Speed, through everything that users call. `python -m benchmarks` prints one table."""
