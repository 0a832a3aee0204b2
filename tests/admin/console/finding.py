"""Finding things on a page."""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)
