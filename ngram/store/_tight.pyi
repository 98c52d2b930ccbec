"""Only native code calls this module."""
