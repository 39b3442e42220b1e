from tests.python.conftest import command, in_scratch

__all__ = ["command", "in_scratch"]
