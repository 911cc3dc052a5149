"""Form serialization that matches a browser's."""

import lxml.html


def extract_form_data(page):
    """Return the data that the main form of `page` would submit unedited."""
    [*_, form] = lxml.html.fromstring(page.text).xpath("//*[@id='content' or self::main]//form")
    data = {}
    for name, value in form.form_values():
        if "__prefix__" not in name:
            data.setdefault(name, []).append(value.removeprefix("\n"))
    return data
