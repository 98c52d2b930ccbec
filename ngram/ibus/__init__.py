"""An input method for the Linux desktop. Only `engine.py` needs IBus."""
