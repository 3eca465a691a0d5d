"""Writing the rows of a label file."""

LABELS = "labels.tsv"
NO_TEXT = "<no text>"  # said outright, as an empty cell is more likely one that was forgotten


def label_row(name: str, label: str) -> str:
    """Quotation marks are quoted, as a spreadsheet would."""
    label = label or NO_TEXT
    cell = '"' + label.replace('"', '""') + '"' if '"' in label else label
    return f"{name}\t{cell}\n"
