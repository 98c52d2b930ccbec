"""The typing page: plain HTML, CSS and JavaScript."""
