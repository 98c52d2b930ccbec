"""What a keyboard needs beyond the next word."""
