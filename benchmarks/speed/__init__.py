"""Speed through every interface, beside the fastest peer in the same run."""
