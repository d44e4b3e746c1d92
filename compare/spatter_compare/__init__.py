"""Reports, a regression gate and trends from the result files of spatter_bench."""

__version__ = "0.1.0"
