"""What a map or a section shows, as numbers."""
