"""Counts in sentences."""


def counted(number: float, noun: str) -> str:
    return f"{round(number, 2):,.12g} {noun}" + "s" * (number != 1)
