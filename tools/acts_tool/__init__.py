"""The toolchain for ACTS tests. The command line is the interface; these modules are private."""

__version__ = "0.3.0"
__all__ = ["__version__"]
