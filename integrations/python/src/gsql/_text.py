"""Text as a terminal shows it."""

import unicodedata


def escape(text: str) -> str:
    """Spells out what a terminal would obey: control characters, and those that change the direction of writing."""
    return text if text.isprintable() else "".join(repr(c)[1:-1] if _is_control(c) else c for c in text)


def _is_control(character: str) -> bool:
    joiners = "\u200c\u200d"  # parts of words and emoji
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in joiners


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def clip(text: str, most: int) -> str:
    """Escapes text, and cuts it to that width."""
    is_whole, text = len(text) <= 4 * most, escape(text[: 4 * most])
    if is_whole and width(text) <= most:
        return text
    text = text[: most - 1]
    while width(text) >= most:
        text = text[:-1]
    return text + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def quote(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def unique(names: list[str]) -> list[str]:
    """Numbers the names that repeat, in any case."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, count = name, 0
        while candidate.lower() in taken:
            count += 1
            candidate = f"{name}_{count}"
        taken[candidate.lower()] = candidate
    return list(taken.values())
