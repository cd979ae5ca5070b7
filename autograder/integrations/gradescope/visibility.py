"""When Gradescope shows a test to its student."""

from enum import StrEnum


class Visibility(StrEnum):
    VISIBLE = "visible"
    AFTER_DUE_DATE = "after_due_date"
    AFTER_PUBLISHED = "after_published"
    HIDDEN = "hidden"
