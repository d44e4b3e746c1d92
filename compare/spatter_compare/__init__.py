"""Reports, a regression gate and trends from the result files of spatter_bench."""

__version__ = "0.2.0"  # of the whole project: CMake and both pyproject.toml files read this line
