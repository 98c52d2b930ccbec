"""The scripts that take the server's place."""
