"""The toolchain for ACTS tests. The command line is the interface; these modules are private."""

__version__ = "0.2.0"
__all__ = ["__version__"]
