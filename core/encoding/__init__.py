"""From typed columns to the small integer codes that networks count."""
