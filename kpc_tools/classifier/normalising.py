"""What all kinds of classifier agree on about text."""

import unicodedata

STRONG_EVIDENCE = 4
"""One known word of this many letters makes a text known. Shorter ones turn up in gibberish."""


def normalise(text: str) -> str:
    """Remove differences of case, of width and of how accents are composed."""
    # These signs would otherwise turn into letters, glued to the word beside them.
    text = text.replace("™", "#").replace("℠", "#").replace("№", "#")
    folded = unicodedata.normalize("NFKD", text).casefold()
    # Turkish pairs İ with i and I with ı, so only one letter for all four ignores case.
    return unicodedata.normalize("NFC", folded.replace("i\u0307", "i").replace("ı", "i"))
