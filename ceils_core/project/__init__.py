"""Projects and the samples."""
