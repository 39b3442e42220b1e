"""Time series, and the charts of benchmarks."""
