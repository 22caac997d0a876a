"""The one reader of cells as people write them: numbers, dates, levels and status words."""
