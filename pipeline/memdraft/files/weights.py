"""Read the text files that hold the models' weights."""


def weight_rows(text: str) -> dict[str, str]:
    """Map each feature to the text of its weights. Below a line of comment, each line holds the two with a tab between.

    A short run needs few of the rows, so they are only cut apart here, all at once.
    """
    cells = text.removesuffix("\n").partition("\n")[2].replace("\t", "\n").split("\n")
    return dict(zip(cells[::2], cells[1::2], strict=True))
