"""What every table of settings shares."""


class Section:
    __pydantic_config__ = {"extra": "forbid", "strict": True}
