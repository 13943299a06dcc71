"""The former names of two types."""

from acts_tool.protocol.actions import Answer
from acts_tool.protocol.rule import Violation as Breach

__all__ = ["Answer", "Breach"]
